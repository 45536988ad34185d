import type { NodeId, RunNode } from '@/lib/model/node';
import type { Outputs } from '@/lib/model/template';
import { type Draft, withFields } from './draft';
import type { Done } from './types';
import { nextWaits } from './waiting';

/** Gives a node its final phase. This is the only place that does. */
export function closeNode(draft: Draft, id: NodeId, done: Done, finishedMs: number = draft.nowMs): RunNode {
  const node = draft.node(id);
  const outputs = done.outputs ?? node.outputs;
  // A Retry node only repeats its last attempt's outputs, which went out when that ended.
  if (outputs && node.type !== 'Retry') exportGlobals(draft, outputs);
  return draft.put(
    withFields(node, {
      ...nextWaits(node, [], draft.nowMs),
      phase: done.phase,
      message: done.message,
      finishedMs: Math.max(finishedMs, node.startedMs),
      outputs,
      interrupted: done.interrupted || undefined,
      step: node.step && { ...node.step, hold: undefined },
      ending: undefined,
      claim: undefined,
      daemoned: undefined,
      items: undefined,
      cursor: undefined,
      reopened: undefined,
      restoring: undefined,
    }),
  );
}

function withGlobals<T extends { name: string; globalName?: string }>(
  known: readonly T[] | undefined,
  given: readonly T[] | undefined,
): readonly T[] | undefined {
  const fresh = (given ?? []).flatMap((each) =>
    each.globalName ? { ...each, name: each.globalName, globalName: undefined } : [],
  );
  if (fresh.length === 0) return known;
  return [...(known ?? []).filter(({ name }) => !fresh.some((each) => each.name === name)), ...fresh];
}

function exportGlobals(draft: Draft, outputs: Outputs): void {
  const known = draft.status.outputs;
  const valued = outputs.parameters?.flatMap(({ name, value, globalName }) =>
    value === undefined ? [] : { name, value, globalName },
  );
  const parameters = withGlobals(known?.parameters, valued);
  const artifacts = withGlobals(known?.artifacts, outputs.artifacts);
  if (parameters || artifacts) draft.setStatus({ outputs: { parameters, artifacts } });
}
