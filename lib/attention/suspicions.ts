// Steps that may be stalled or slow. Either may be healthy, so these only ever ask a person to look.
import { atOnce, collect, type Work } from '../base/work';
import { formatDuration, plural } from '../format/quantities';
import { isStep, type NodeId, type RunNode } from '../model/node';
import type { Run } from '../model/run';
import type { NodeTree } from '../model/tree';
import type { StepHold, Wait } from '../model/waits';
import { waitLabel } from '../views/waits';
import { type Concern, sentence, subjectOf } from './concern';
import { type StepTimes, usualOf, workBeganMs } from './usual';

const START_PATIENCE_MS = 300_000;
const SLOW_MARGIN_MS = 60_000;
/** These pass within minutes, or not at all. */
const BEFORE_START: readonly StepHold['kind'][] = ['scheduling', 'image', 'quota', 'volume', 'config', 'api'];
/** Waiting for its turn, for a person or for an object's condition is what the step is meant to do. */
const INTENDED: readonly StepHold['kind'][] = ['slot', 'path', 'runtime', 'debug', 'resource', 'pluginTask'];
const SUSPICION = 'This is only a suspicion, and the run goes on.';

interface Observed {
  readonly quietMs: number;
  /** When each step was last seen to write output. */
  readonly outputMs: ReadonlyMap<NodeId, number>;
  readonly times: StepTimes;
}

/** A concern that holds from `dueMs` on, unless something happens before. */
export interface Suspicion {
  readonly dueMs: number;
  /** The step whose log could speak against it. */
  readonly silent?: RunNode;
  readonly concern: () => Concern;
}

type StepWait = Extract<Wait, { kind: 'step' }>;

/** No step is slow before it has worked this long, so its history need not be read. */
export function slowMarginMs(quietMs: number): number {
  return Math.min(quietMs, SLOW_MARGIN_MS);
}

/** The soonest first. */
export function stallsOf(run: Run, facts: Pick<Observed, 'quietMs' | 'outputMs'>): Suspicion[] {
  const { startedMs, waits } = run.status;
  if (startedMs === undefined && !waits) return [unclaimed(run, facts.quietMs)];
  const stalls = stepsUnderWay(run).flatMap(({ node, wait }) => {
    if (!wait.hold) return silence(run, node, facts);
    return INTENDED.includes(wait.hold.kind) ? [] : heldUp(run, node, wait, wait.hold, facts.quietMs);
  });
  return soonestFirst(stalls);
}

/** The soonest first. A step with too little history has none. */
export function delaysOf(run: Run, { times, quietMs }: Pick<Observed, 'quietMs' | 'times'>): Suspicion[] {
  const delays = stepsAtWork(run).flatMap((node) => {
    const usual = usualOf(times, run, node, slowMarginMs(quietMs));
    if (!usual) return [];
    const [median, longest] = [formatDuration(usual.medianMs), formatDuration(usual.longestMs)];
    const concern = (): Concern => ({
      ...suspected('slow', run, node, workBeganMs(node)),
      cause: `It has run for more than ${formatDuration(usual.limitMs)}, far beyond what it usually takes.`,
      evidence: [
        { text: `In its last ${plural(usual.runs, 'run')} it usually took ${median}, and at most ${longest}.` },
      ],
      wayOut: `${SUSPICION} Read the step’s log, and restart or skip the step if it will not end.`,
      remedy: { action: 'open' },
    });
    return { dueMs: workBeganMs(node) + usual.limitMs, concern };
  });
  return soonestFirst(delays);
}

export function stepsAtWork(run: Run): RunNode[] {
  return stepsUnderWay(run).flatMap(({ node, wait }) => (wait.state === 'running' ? node : []));
}

interface StepUnderWay {
  readonly node: RunNode;
  readonly wait: StepWait;
}

const underWay = new WeakMap<NodeTree, readonly StepUnderWay[]>();

function stepsUnderWay(run: Run): readonly StepUnderWay[] {
  return atOnce(findingStepsUnderWay(run));
}

/**
 * The functions above share what this finds, so for a large run it can be done ahead of them. A daemon that serves may
 * well be silent, and a step that is being stopped has a deadline.
 */
export function* findingStepsUnderWay({ nodes }: Run): Work<readonly StepUnderWay[]> {
  const found =
    underWay.get(nodes) ??
    (yield* collect(nodes.group('open'), (id) => {
      const node = nodes.get(id);
      const wait = node && isStep(node) ? node.waits?.find((each) => each.kind === 'step') : undefined;
      return node && (wait?.state === 'running' || wait?.state === 'starting') ? { node, wait } : undefined;
    }));
  underWay.set(nodes, found);
  return found;
}

function soonestFirst(suspicions: Suspicion[]): Suspicion[] {
  return suspicions.sort((a, b) => a.dueMs - b.dueMs);
}

/** One of each kind for a run, however many of its steps show it. */
function suspected(
  kind: 'stalled' | 'slow',
  run: Run,
  node: RunNode | undefined,
  sinceMs: number,
): Omit<Concern, 'cause' | 'wayOut'> {
  const key = `${kind}/${run.metadata.uid}`;
  return { ...subjectOf(run, node), kind, key, sinceMs, evidence: [], remedy: { action: 'terminate' } };
}

function silence(run: Run, node: RunNode, { quietMs, outputMs }: Pick<Observed, 'quietMs' | 'outputMs'>): Suspicion {
  const { progress, step, pastWaits } = node;
  const signsMs = [progress?.atMs, outputMs.get(node.id), step?.launchedMs, pastWaits?.at(-1)?.endedMs];
  const sinceMs = Math.max(workBeganMs(node), ...signsMs.map((ms) => ms ?? 0));
  const concern = (): Concern => ({
    ...suspected('stalled', run, node, sinceMs),
    cause: `It has written no output and reported no progress for more than ${formatDuration(quietMs)}.`,
    evidence: progress ? [{ text: `The last progress that it reported was ${progress.done}/${progress.total}.` }] : [],
    wayOut: `${SUSPICION} Read the step’s log, and restart or skip the step if it hangs.`,
    remedy: { action: 'restart' },
  });
  return { dueMs: sinceMs + quietMs, silent: node, concern };
}

function heldUp(run: Run, node: RunNode, wait: StepWait, hold: StepHold, quietMs: number): Suspicion {
  const patienceMs = BEFORE_START.includes(hold.kind) ? Math.min(quietMs, START_PATIENCE_MS) : quietMs;
  const concern = (): Concern => ({
    ...suspected('stalled', run, node, wait.sinceMs),
    cause: `${waitLabel(wait)} has taken more than ${formatDuration(patienceMs)}.`,
    evidence: 'detail' in hold && hold.detail ? [{ text: sentence(hold.detail) }] : [],
    wayOut: `${SUSPICION} Provide what the step waits for, or terminate the run.`,
  });
  return { dueMs: wait.sinceMs + patienceMs, concern };
}

function unclaimed(run: Run, quietMs: number): Suspicion {
  const sinceMs = Date.parse(run.metadata.creationTimestamp);
  const concern = (): Concern => ({
    ...suspected('stalled', run, undefined, sinceMs),
    cause: `No controller has taken it up for more than ${formatDuration(quietMs)}.`,
    wayOut: 'This is only a suspicion. Check that the controller is up, and read its log.',
    remedy: { action: 'open' },
  });
  return { dueMs: sinceMs + quietMs, concern };
}
