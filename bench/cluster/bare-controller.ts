// The floor of a controller in Node.js: it makes the requests that any must, and decides, keeps and shows nothing.
// It is a process of its own, so that its CPU time is its own too. Each message from its parent is one `Load`.
import { EventEmitter, once } from 'node:events';
import pLimit from 'p-limit';
import { connect } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { ListWatch } from '@/controller/adapters/kubernetes/list-watch';
import { POD, type Pod, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import { letGo } from '@/controller/adapters/runners/pod/pod-calls';
import { silentLog } from '@/controller/base/log';
import type { Kind } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { KubeObject, Stored, StoredMeta } from '@/lib/model/objects';
import { oneStep, TRUE, times } from '../support/specs';
import type { Load } from './trial';
import { OURS } from './watches';

const [namespace] = process.argv.slice(2);
const client = await connect();
const inTurn = pLimit(32);
const succeeded = new EventEmitter().setMaxListeners(0);

function watch<T extends KubeObject>(kind: Kind<T>, put: (object: Stored<T>) => void = () => {}): Promise<void> {
  return new ListWatch(client, kind, { listed() {}, put, deleted() {} }, { namespace, log: silentLog }).start();
}

async function runStep({ name, uid }: StoredMeta, index: number): Promise<void> {
  const ownerReferences = [{ apiVersion: WORKFLOW.apiVersion, kind: WORKFLOW.kind, name, uid }];
  const metadata = {
    namespace,
    name: `${name}-${index}`,
    labels: { ...OURS, [LABEL.workflow]: name },
    ownerReferences,
  };
  const spec = { restartPolicy: 'Never', containers: [{ ...TRUE, name: 'main' }] };
  const ended = once(succeeded, metadata.name);
  await inTurn(() => client.create(POD, { metadata, spec }));
  const pod: Stored<Pod> = (await ended)[0];
  // Nothing waits for this.
  void inTurn(() => letGo(client, pod));
}

async function runWorkflow(steps: number): Promise<void> {
  const draft = { metadata: { namespace, generateName: 'bare-', labels: OURS }, spec: oneStep() };
  const created = await inTurn(() => client.create(WORKFLOW, draft));
  const running = await inTurn(() => client.replace(WORKFLOW, { ...created, status: { phase: 'Running' } }));
  await Promise.all(times(steps, (index) => runStep(running.metadata, index)));
  await inTurn(() => client.replace(WORKFLOW, { ...running, status: { phase: 'Succeeded' } }));
}

await watch(WORKFLOW);
await watch(TASK_RESULT);
await watch(POD, (pod) => pod.status?.phase === 'Succeeded' && succeeded.emit(pod.metadata.name, pod));
process.on('disconnect', () => process.exit());
process.on('message', async ({ workflows, steps }: Load) => {
  await Promise.all(times(workflows, () => runWorkflow(steps)));
  process.send?.('done');
});
process.send?.('ready');
