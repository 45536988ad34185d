import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { patchHead, type Run, type RunPatch } from '@/lib/model/run';
import { type Outputs, parameterText } from '@/lib/model/template';
import { closeNode } from '../close';
import { Draft } from '../draft';
import { withSuppliedDefaults } from '../nodes/suspend';
import { parseVerbatim } from '../scope/json-text';
import { checkEnum } from './parameters';
import { parseNodeSelector } from './selector';

export interface SetOptions {
  readonly nodeFieldSelector?: string;
  readonly phase?: string;
  readonly message?: string;
  /** A JSON object of names and values, inside a string. */
  readonly outputParameters?: string;
}

/** Live steps finish; nothing new starts. */
export function suspend(run: Run): RunPatch {
  if (hasEnded(run.status.phase)) throw new HeadwayError('Invalid', 'cannot suspend completed workflows');
  return patchHead(run, run.spec.suspend ? {} : { spec: { ...run.spec, suspend: true } });
}

function waitingSteps({ nodes }: Run): RunNode[] {
  return nodes
    .pick(nodes.group('open').toArray().sort())
    .filter(({ type, phase }) => type === 'Suspend' && phase === 'Running');
}

function pass(draft: Draft, node: RunNode, message: string | undefined): void {
  try {
    closeNode(draft, node.id, { phase: 'Succeeded', message, outputs: withSuppliedDefaults(node) });
  } catch (error) {
    throw new HeadwayError('Invalid', `'${node.displayName}' cannot go on: ${messageOf(error)}`);
  }
}

/** Lifts the run's suspension and passes every waiting suspend step; with a selector, passes only those that match. */
export function resume(run: Run, { nodeFieldSelector }: { nodeFieldSelector?: string }, nowMs: number): RunPatch {
  if (nodeFieldSelector) return set(run, { nodeFieldSelector, phase: 'Succeeded' }, nowMs);
  const draft = new Draft(run, nowMs);
  if (run.spec.suspend) draft.setHead({ spec: { ...run.spec, suspend: undefined } });
  for (const node of waitingSteps(run)) pass(draft, node, undefined);
  return draft.toPatch();
}

function readSupplied(text: string | undefined): [string, string][] {
  const values = text ? parseVerbatim(text) : {};
  const entries = isRecord(values) ? Object.entries(values) : undefined;
  const texts = entries?.filter((entry): entry is [string, string] => typeof entry[1] === 'string');
  if (texts && texts.length === entries?.length) return texts;
  throw new HeadwayError('Invalid', 'outputParameters must be a JSON object whose values are strings');
}

function withSupplied(node: RunNode, supplied: readonly [string, string][]): Outputs | undefined {
  let parameters = node.outputs?.parameters ?? [];
  for (const [name, value] of supplied) {
    const output = parameters.find((each) => each.name === name);
    if (!output)
      throw new HeadwayError('Invalid', `'${node.displayName}' is not expecting an output parameter '${name}'`);
    if (!output.valueFrom?.supplied) {
      throw new HeadwayError(
        'Invalid',
        `output parameter '${name}' is already set, to '${parameterText(output.value ?? '')}'`,
      );
    }
    // An approval form takes its choices from the input of the same name.
    checkEnum(output.enum ? output : (node.inputs?.parameters?.find((each) => each.name === name) ?? output), value);
    parameters = parameters.map((each) => (each === output ? { ...output, value, valueFrom: undefined } : each));
  }
  return supplied.length > 0 ? { ...node.outputs, parameters } : node.outputs;
}

/** Gives the matching suspend steps outputs, a message or a phase. Outputs alone do not resume them. */
export function set(
  run: Run,
  { nodeFieldSelector, phase, message, outputParameters }: SetOptions,
  nowMs: number,
): RunPatch {
  if (!nodeFieldSelector) throw new HeadwayError('Invalid', "'set' needs a node field selector");
  if (phase && phase !== 'Succeeded' && phase !== 'Failed' && phase !== 'Error') {
    throw new HeadwayError('Invalid', `${phase} is an invalid phase to set to; it may be Succeeded, Failed or Error`);
  }
  const supplied = readSupplied(outputParameters);
  const matches = waitingSteps(run).filter(parseNodeSelector(nodeFieldSelector));
  if (matches.length === 0) {
    throw new HeadwayError('Invalid', `no suspend nodes matching nodeFieldSelector: ${nodeFieldSelector}`);
  }
  const draft = new Draft(run, nowMs);
  for (const match of matches) {
    const node = draft.update(match.id, { outputs: withSupplied(match, supplied), message: message || match.message });
    if (phase === 'Succeeded') pass(draft, node, node.message);
    if (phase === 'Failed' || phase === 'Error') closeNode(draft, node.id, { phase, message: node.message });
  }
  return draft.toPatch();
}
