import { eachOf, type Work } from '../base/work';
import type { RunNode } from '../model/node';
import type { Run } from '../model/run';
import type { Wait } from '../model/waits';
import { waitLabel } from '../views/waits';
import { type Concern, subjectOf } from './concern';

/** The others of a run follow as these are answered. */
const MAX_PER_RUN = 20;

/** The steps that wait for a person, the longest first. A run that a person has suspended is as they want it. */
export function* approvalsOf(run: Run): Work<Concern[]> {
  if (run.spec.shutdown === 'Terminate') return [];
  const waiting: { node: RunNode; wait: Wait }[] = [];
  yield* eachOf(run.nodes.group('heldUp'), (id) => {
    const node = run.nodes.get(id);
    for (const wait of node?.waits ?? []) if (node && needsPerson(wait)) waiting.push({ node, wait });
  });
  waiting.sort((a, b) => a.wait.sinceMs - b.wait.sinceMs || a.node.index - b.node.index);
  return waiting.slice(0, MAX_PER_RUN).map(({ node, wait }) => ({
    ...subjectOf(run, node),
    ...wordsFor(node, wait),
    kind: 'approval',
    key: `approval/${run.metadata.uid}/${node.id}/${node.epoch}`,
    sinceMs: wait.sinceMs,
  }));
}

function needsPerson(wait: Wait): boolean {
  if (wait.kind === 'step') return wait.hold?.kind === 'runtime' || wait.hold?.kind === 'debug';
  return wait.kind === 'person' && wait.reason === 'approval';
}

function wordsFor(node: RunNode, wait: Wait): Pick<Concern, 'cause' | 'evidence' | 'wayOut' | 'remedy'> {
  const open = { evidence: [], remedy: { action: 'open' } } as const;
  if (wait.kind === 'step')
    return { ...open, cause: `${waitLabel(wait)}.`, wayOut: 'The run’s page says how to let the step go on.' };
  const asked = (node.outputs?.parameters ?? []).map(({ name }) => name);
  // An approval that takes values is given where they can be read, even if each has a default.
  if (asked.length > 0)
    return { ...open, cause: `It waits for an answer: ${asked.join(', ')}.`, wayOut: 'Open the step, and answer it.' };
  const wayOut = 'Approve the step, or stop the run.';
  return { cause: 'It waits for a person to approve it.', evidence: [], wayOut, remedy: { action: 'approve' } };
}
