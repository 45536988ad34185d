import type { Step } from '@/controller/ports/runner';
import { toTimestamp } from '@/lib/model/time';

/** Go's zero time, which is how Argo says that there is none. */
const NO_DEADLINE = '0001-01-01T00:00:00Z';

/** The environment variables that Argo gives every container of a step, wherever it runs. */
export function stepVariables(
  { attempt, captureResult, deadlineMs }: Step,
  container: string,
  progressFile: string,
): Record<string, string> {
  return {
    ARGO_CONTAINER_NAME: container,
    ARGO_DEADLINE: deadlineMs === undefined ? NO_DEADLINE : toTimestamp(deadlineMs),
    ARGO_INCLUDE_SCRIPT_OUTPUT: String(captureResult),
    ARGO_NODE_ID: attempt.nodeId,
    ARGO_PROGRESS_FILE: progressFile,
    ARGO_WORKFLOW_NAME: attempt.run.name,
  };
}
