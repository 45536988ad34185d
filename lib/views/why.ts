import { collect, type Work } from '../base/work';
import type { NodeId } from '../model/node';
import type { RunPhase } from '../model/phases';
import { nodesProblem, type Run } from '../model/run';
import { summarize } from '../model/summary';
import type { Diagnosis, LockParty, LockState, Wait } from '../model/waits';
import { findingBlockers, groupingFailures, runningSteps } from './explanation';
import { stepPath } from './names';
import { runStatus } from './status';
import { describeWait, lockStateOf } from './waits';

export interface WaitInWords {
  /** Both absent for a wait of the run itself. */
  readonly nodeId?: NodeId;
  readonly step?: string;
  readonly text: string;
  readonly wait: Wait;
  /** Who holds the locks that it waits for. */
  readonly holders?: readonly LockParty[];
}

export interface FailureInWords {
  readonly text: string;
  readonly steps: readonly { readonly nodeId: NodeId; readonly step: string }[];
}

/** Why a run is where it is. */
export interface Why {
  readonly phase: RunPhase;
  /** Such as "Needs approval" or "Terminating…". */
  readonly status: string;
  readonly message?: string;
  /** What holds it up, the most pressing first, and then the steps that are at work. */
  readonly waits: readonly WaitInWords[];
  /** Root failures, with equal ones together. */
  readonly failures: readonly FailureInWords[];
  /** No event can free it. */
  readonly stuck?: Pick<Diagnosis, 'cause' | 'wayOut' | 'nodeId'>;
}

export interface WhyContext {
  readonly nowMs: number;
  readonly locks: readonly LockState[];
  readonly writeWait?: Wait;
}

export function* explaining(run: Run, { nowMs, locks, writeWait }: WhyContext): Work<Why> {
  const { nodes, metadata, status } = run;
  const inWords = (wait: Wait, nodeId?: NodeId): WaitInWords => {
    const node = nodes.get(nodeId);
    const party = { namespace: metadata.namespace, workflow: metadata.name, nodeId };
    const holders = wait.kind === 'lock' ? holdersOf(wait, locks) : undefined;
    return {
      nodeId,
      step: node && stepPath(nodes, node),
      text: describeWait(wait, { nowMs, locks, party }),
      wait,
      holders,
    };
  };
  const heldUp = yield* collect((yield* findingBlockers(run, writeWait)).flat(), ({ wait, node }) =>
    inWords(wait, node?.id),
  );
  const atWork = yield* collect(runningSteps(nodes), ({ id, waits = [] }) => waits.map((wait) => inWords(wait, id)));
  const failures: FailureInWords[] = [];
  for (const { message: text, nodes: failed } of yield* groupingFailures(nodes)) {
    failures.push({
      text,
      steps: yield* collect(failed, (node) => ({ nodeId: node.id, step: stepPath(nodes, node) })),
    });
    yield;
  }
  return {
    phase: status.phase,
    status: runStatus(summarize(run)).label,
    message: nodesProblem(run) ?? status.message,
    stuck: status.stuck,
    waits: heldUp.concat(atWork.flat()),
    failures,
  };
}

export function holdersOf(wait: Wait, locks: readonly LockState[] | undefined): LockParty[] {
  return wait.kind === 'lock' ? wait.locks.flatMap((lock) => lockStateOf(lock, locks)?.holders ?? []) : [];
}
