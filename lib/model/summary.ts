import { ANNOTATION } from './labels';
import type { ShutdownStrategy } from './manifest';
import { type NodeId, type RunNode, type Runtime, TOP } from './node';
import type { StringMap } from './objects';
import { hasEnded, isFailure, type RunPhase } from './phases';
import type { Progress } from './progress';
import { isHistorical, type Run, type RunHead, retryCount, specOf } from './run';
import { STEP_WEIGHT, stepsDone } from './sums';
import { parameterText } from './template';
import { type Diagnosis, isHoldUp, type Wait } from './waits';

const PARAMETER_PREVIEW_LENGTH = 256;
/** A row shows one wait, so only this many held-up nodes are compared. */
export const WAIT_SAMPLE = 50;
const WAIT_RANK: readonly Wait['kind'][] = ['write', 'controller', 'person', 'lock', 'timer', 'step', 'slot'];

/** A run as one row of a list. Its cost does not grow with the size of the run. */
export interface RunSummary {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion: string;
  readonly labels: StringMap;
  readonly annotations: StringMap;
  readonly template?: { readonly name: string; readonly clusterScope?: boolean };
  /** The stored templates that it uses in any way, as `namespaced/<name>` or `cluster/<name>`. */
  readonly templates?: readonly string[];
  /** Long values are cut. */
  readonly parameters: StringMap;
  readonly phase: RunPhase;
  readonly message?: string;
  readonly shutdown?: ShutdownStrategy;
  readonly suspended: boolean;
  readonly createdMs: number;
  readonly startedMs?: number;
  readonly finishedMs?: number;
  readonly ranBeforeMs?: number;
  /** When its `ttlStrategy` has its object deleted. */
  readonly expiresMs?: number;
  /** Its object is gone, and only the history holds it. */
  readonly historical?: boolean;
  /** Argo's sum. */
  readonly progress: Progress;
  /** In steps, each weighing alike; those yet to start count, and a running one counts by what it reports. */
  readonly work: Progress;
  /** It is open, and `work.total` is only the least that it can come to. */
  readonly unsized?: boolean;
  /** It has succeeded, but only after it, or one of its steps, was retried. */
  readonly retried?: boolean;
  readonly runtimes: readonly Runtime[];
  /** It is open, and none of its steps is with a runner. */
  readonly idle?: boolean;
  /** The most significant blocking wait. */
  readonly waiting?: { readonly wait: Wait; readonly nodeId?: NodeId; readonly displayName?: string };
  readonly stuck?: Pick<Diagnosis, 'cause' | 'wayOut'>;
  /** The step that a failed run's failure comes from. */
  readonly failure?: { readonly nodeId: NodeId; readonly displayName: string; readonly message?: string };
}

export function summarize(run: Run): RunSummary {
  const { metadata, spec, status } = run;
  const { sums } = run.nodes.tally(TOP);
  const total = Math.max(1, sums.workTotal / STEP_WEIGHT + Number(awaitsExitHandler(run)));
  const failure = isFailure(status.phase) ? rootFailure(run, TOP) : undefined;
  return {
    namespace: metadata.namespace,
    name: metadata.name,
    uid: metadata.uid,
    resourceVersion: metadata.resourceVersion,
    labels: metadata.labels ?? {},
    annotations: shortAnnotations(metadata.annotations ?? {}),
    template: spec.workflowTemplateRef,
    templates: templatesUsed(run),
    parameters: parameterPreviews(run),
    phase: status.phase,
    message: status.message,
    shutdown: spec.shutdown || undefined,
    suspended: spec.suspend === true,
    createdMs: Date.parse(metadata.creationTimestamp),
    startedMs: status.startedMs,
    finishedMs: status.finishedMs,
    ranBeforeMs: status.ranBeforeMs,
    expiresMs: expiryMs(run),
    historical: isHistorical(run) || undefined,
    progress: { done: sums.done, total: sums.total },
    work: { done: status.phase === 'Succeeded' ? total : stepsDone(sums), total },
    unsized: (!hasEnded(status.phase) && sums.unsized > 0) || undefined,
    retried:
      (status.phase === 'Succeeded' && (retryCount(status) > 0 || !run.nodes.group('failedAttempt').isEmpty())) ||
      undefined,
    runtimes: status.runtimes ?? [],
    idle: (!hasEnded(status.phase) && sums.activeSteps === 0) || undefined,
    waiting: hasEnded(status.phase) ? undefined : primaryWait(run),
    stuck: status.stuck,
    failure: failure && { nodeId: failure.id, displayName: stepName(run, failure), message: failure.message },
  };
}

export function templatesUsed({ spec: { workflowTemplateRef: ref }, frozen }: RunHead): string[] {
  const called = Object.keys(frozen.templates ?? {}).map((key) => key.split('/', 2).join('/'));
  const stored = called.filter((scope) => /^(namespaced|cluster)\//.test(scope));
  return [...new Set([...(ref ? [`${ref.clusterScope ? 'cluster' : 'namespaced'}/${ref.name}`] : []), ...stored])];
}

function awaitsExitHandler(run: Run): boolean {
  const { onExit, hooks } = specOf(run);
  if (hasEnded(run.status.phase) || !(onExit || hooks?.exit)) return false;
  return !run.nodes.children(TOP).some(({ hook }) => hook?.name === 'exit');
}

/** An attempt goes by the name of its step. */
function stepName({ nodes }: Run, node: RunNode): string {
  return ((node.role === 'attempt' && nodes.get(node.parentId)) || node).displayName;
}

function expiryMs(run: Run): number | undefined {
  const { phase, finishedMs } = run.status;
  const ttl = run.spec.ttlStrategy ?? specOf(run).ttlStrategy;
  if (!ttl || phase === 'Pending' || phase === 'Running' || finishedMs === undefined) return undefined;
  const byPhase = { Succeeded: ttl.secondsAfterSuccess, Failed: ttl.secondsAfterFailure, Error: undefined };
  const seconds = byPhase[phase] ?? ttl.secondsAfterCompletion;
  return typeof seconds === 'number' ? finishedMs + seconds * 1000 : undefined;
}

function shortAnnotations(annotations: StringMap): StringMap {
  const shown = ([key, value]: [string, string]): boolean =>
    key === ANNOTATION.description || value.length <= PARAMETER_PREVIEW_LENGTH;
  return Object.fromEntries(Object.entries(annotations).filter(shown));
}

function parameterPreviews(run: Run): StringMap {
  return Object.fromEntries(
    (specOf(run).arguments?.parameters ?? []).map(({ name, value }) => [
      name,
      parameterText(value ?? '').slice(0, PARAMETER_PREVIEW_LENGTH),
    ]),
  );
}

function primaryWait(run: Run): RunSummary['waiting'] {
  const { status, nodes, metadata } = run;
  if (status.startedMs === undefined) {
    return { wait: status.waits?.[0] ?? { kind: 'controller', sinceMs: Date.parse(metadata.creationTimestamp) } };
  }
  const own = (status.waits ?? []).map((wait) => ({ wait }));
  const inside = nodes
    .pick(nodes.group('heldUp').toSeq().take(WAIT_SAMPLE))
    .flatMap((node) => (node.waits ?? []).map((wait) => ({ wait, nodeId: node.id, displayName: stepName(run, node) })));
  return [...own, ...inside]
    .filter(({ wait }) => isHoldUp(wait))
    .sort(
      (a, b) => WAIT_RANK.indexOf(a.wait.kind) - WAIT_RANK.indexOf(b.wait.kind) || a.wait.sinceMs - b.wait.sinceMs,
    )[0];
}

function rootFailure(run: Run, parentId: NodeId): RunNode | undefined {
  const failed = run.nodes.children(parentId).filter((node) => isFailure(node.phase));
  const cause =
    failed.findLast((node) => node.role === 'attempt') ?? failed.find((node) => !node.interrupted) ?? failed[0];
  return cause && (rootFailure(run, cause.id) ?? cause);
}
