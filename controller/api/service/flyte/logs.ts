import { attemptsOf } from '@/controller/reconcilers/flyte/attempt';
import { type RunNode, TOP } from '@/lib/model/node';
import { NEW_STATUS, type Run } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import type { LogAddress } from '@/lib/views/logs';
import type { Context } from '../context';
import { authorisedAction } from './access';

/** One try of a TaskAction as a run of one step, so that all that reads logs can read its log. */
export async function actionAsRun(context: Context, address: LogAddress): Promise<Run> {
  const action = await authorisedAction(context, address, 'get');
  const { name, namespace, uid, resourceVersion, creationTimestamp } = action.metadata;
  const startedMs = Date.parse(creationTimestamp);
  const attempt = attemptsOf(action).at(address.epoch ?? -1);
  const step: RunNode | undefined = attempt && {
    id: attempt.nodeId,
    epoch: attempt.epoch,
    name,
    displayName: action.spec.actionName,
    type: 'Pod',
    parentId: TOP,
    role: 'child',
    index: 0,
    phase: 'Running',
    startedMs,
    step: { launchedMs: startedMs },
  };
  const metadata = { name, namespace, uid, resourceVersion, creationTimestamp };
  return { metadata, spec: {}, frozen: {}, status: NEW_STATUS, nodes: NodeTree.of(step ? [step] : []) };
}
