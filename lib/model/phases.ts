export type RunPhase = 'Pending' | 'Running' | 'Succeeded' | 'Failed' | 'Error';
export type FinalRunPhase = Exclude<RunPhase, 'Pending' | 'Running'>;
export type NodePhase = RunPhase | 'Skipped' | 'Omitted';
export type FinalNodePhase = Exclude<NodePhase, 'Pending' | 'Running'>;

export const RUN_PHASES: readonly RunPhase[] = ['Pending', 'Running', 'Succeeded', 'Failed', 'Error'];
export const FINAL_PHASES: readonly FinalRunPhase[] = ['Succeeded', 'Failed', 'Error'];

export function hasEnded(phase: NodePhase): phase is FinalNodePhase {
  return phase !== 'Pending' && phase !== 'Running';
}

export function isFailure(phase: NodePhase): phase is 'Failed' | 'Error' {
  return phase === 'Failed' || phase === 'Error';
}

export function wasPassedOver(phase: NodePhase): phase is 'Skipped' | 'Omitted' {
  return phase === 'Skipped' || phase === 'Omitted';
}

/** The message of a template that `failFast` ended. Argo gives such a node no outbound nodes. */
export const FAILED_FAST = 'template has failed or errored children and failFast enabled';
