import { atOnce, eachOf, grouping, type Work } from '../base/work';
import { hasLog, isStep, type RunNode, TOP } from '../model/node';
import { hasEnded } from '../model/phases';
import type { Run } from '../model/run';
import { compareSiblings, type NodeTree } from '../model/tree';
import { awaitsRuntimeChoice, isHoldUp, type Wait } from '../model/waits';
import { failuresIn } from './failures';
import { neverStarted } from './logs';
import { plainMessage } from './messages';
import { nodeIndexOf } from './node-index';
import { holdUpOf } from './status';
import { waitLabel } from './waits';

/** Those that most need a person's attention come first. */
const WAIT_ORDER: readonly Wait['kind'][] = ['write', 'controller', 'person', 'lock', 'step', 'timer', 'slot'];

const ROUTINE_WAIT_MS = 2000;

export interface FailureGroup {
  /** Of the first; the others' differ at most in their own names. */
  readonly message: string;
  readonly nodes: readonly RunNode[];
}

export interface Blocker {
  readonly wait: Wait;
  /** Absent for a wait of the run itself. */
  readonly node?: RunNode;
}

/** Equal waits, the longest first. */
export type BlockerGroup = readonly [Blocker, ...Blocker[]];

/** A run's root failures, with equal errors of one template together. The largest group comes first. */
export function failureGroups(nodes: NodeTree): FailureGroup[] {
  return atOnce(groupingFailures(nodes));
}

export function* groupingFailures(nodes: NodeTree): Work<FailureGroup[]> {
  const groups = yield* grouping(failuresIn(nodes, TOP), (node) =>
    [node.templateRef?.template ?? node.templateName, failureText(node).replaceAll(node.name, '')].join('\n'),
  );
  return [...groups.values()]
    .map((members) => ({ message: failureText(members[0]), nodes: members }))
    .sort((a, b) => b.nodes.length - a.nodes.length);
}

/** A few failed steps that have logs, from as many groups as can be. */
export function sampleFailures(groups: readonly FailureGroup[], count: number): RunNode[] {
  return groups
    .flatMap(({ nodes }) => nodes.slice(0, count).map((node, place) => ({ node, place })))
    .filter(({ node }) => hasLog(node) && !neverStarted(node))
    .sort((a, b) => a.place - b.place)
    .slice(0, count)
    .map(({ node }) => node);
}

export function failureText(node: RunNode): string {
  return plainMessage(node.message ?? node.phase);
}

/** All that holds a run up, with equal waits together. `writeWait` is the controller's, which cannot be stored. */
export function blockersOf(run: Run, writeWait?: Wait): BlockerGroup[] {
  return atOnce(findingBlockers(run, writeWait));
}

export function* findingBlockers({ status, metadata, nodes }: Run, writeWait?: Wait): Work<BlockerGroup[]> {
  if (hasEnded(status.phase)) return [];
  const unclaimed: Wait = { kind: 'controller', sinceMs: Date.parse(metadata.creationTimestamp) };
  const stored = status.waits ?? [];
  const own = [
    ...(writeWait ? [writeWait] : []),
    ...(status.startedMs === undefined && stored.length === 0 && writeWait?.kind !== 'controller'
      ? [unclaimed]
      : stored),
  ].filter(isHoldUp);
  const isSuspended = own.some(({ kind }) => kind === 'person');
  const inside: { wait: Wait; node: RunNode }[] = [];
  yield* eachOf(nodeIndexOf(nodes).open, (node) => {
    for (const wait of node.waits ?? []) {
      const isReportedByRun = isSuspended && wait.kind === 'person' && wait.reason === 'resume';
      if (isHoldUp(wait) && !isReportedByRun) inside.push({ wait, node });
    }
  });
  inside.sort((a, b) => a.wait.sinceMs - b.wait.sinceMs || compareSiblings(a.node, b.node));
  const groups: BlockerGroup[] = [
    ...own.map((wait) => [{ wait }] as const),
    ...(yield* grouping(inside, ({ wait }) => waitLabel(wait))).values(),
  ];
  return groups.sort(([a], [b]) => WAIT_ORDER.indexOf(a.wait.kind) - WAIT_ORDER.indexOf(b.wait.kind));
}

/** Brief waits for a slot or an image are routine, and are not shown. */
export function isWorthShowing(wait: Wait, nowMs: number): boolean {
  const isRoutine = wait.kind === 'step' || wait.kind === 'slot' || wait.kind === 'controller';
  return !isRoutine || awaitsRuntimeChoice(wait) || nowMs - wait.sinceMs >= ROUTINE_WAIT_MS;
}

/** The steps that are at work, longest first. */
export function runningSteps(nodes: NodeTree): RunNode[] {
  return nodeIndexOf(nodes)
    .open.filter((node) => isStep(node) && !holdUpOf(node))
    .sort((a, b) => a.startedMs - b.startedMs || compareSiblings(a, b));
}
