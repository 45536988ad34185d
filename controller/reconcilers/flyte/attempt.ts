import { type Attempt, runIdOf } from '@/controller/ports/runner';
import { type Action, TASK_ACTION, triesOf } from '@/lib/flyte/task-action';

/** Each time that the task was started, as a runner knows it. A pod has Flyte's name, which a system failure reuses. */
export function attemptsOf(action: Action): Attempt[] {
  const run = runIdOf(action);
  return triesOf(action).map((number, epoch) => {
    const podName = `${run.name}-${number - 1}`;
    return { run, nodeId: podName, epoch, podName };
  });
}

export const OWNER = { apiVersion: TASK_ACTION.apiVersion, kind: TASK_ACTION.kind };
