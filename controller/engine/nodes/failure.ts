import type { RunNode } from '@/lib/model/node';
import { isFailure, type NodePhase } from '@/lib/model/phases';
import type { Call } from '@/lib/model/template';
import type { Pass } from '../pass';
import { callFor } from '../templates';
import type { Done } from '../types';

/** A failure that the call's `continueOn` does not tolerate. */
export function failsCall({ continueOn }: Call, phase: NodePhase): boolean {
  return isFailure(phase) && !(phase === 'Failed' ? continueOn?.failed : continueOn?.error);
}

/** The daemons that this Steps or DAG node owns, and that have been ready. */
export function servedDaemons(pass: Pass, boundary: RunNode): RunNode[] {
  return pass.nodes
    .pick(pass.nodes.group('served').toArray().sort())
    .filter(({ boundaryId }) => boundaryId === boundary.id);
}

/**
 * A daemon that has died for good fails its template at once: the steps that need it cannot succeed. As in Argo, a DAG
 * leaves the verdict on a daemon with no retry strategy to the tasks that depend on it.
 */
export function lostDaemonVerdict(pass: Pass, boundary: RunNode): Done | undefined {
  const lost = servedDaemons(pass, boundary)
    .filter(({ type }) => type === 'Retry' || boundary.type === 'Steps')
    .find((daemon) => !daemon.interrupted && !daemon.hook && failsCall(callFor(pass.run, daemon), daemon.phase));
  return lost && { phase: 'Failed', message: `daemon '${lost.displayName}' failed: ${lost.message}` };
}
