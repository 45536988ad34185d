// One step reports progress while a loop of 5,000 keeps its run busy, and a browser shows that run.
import { setTimeout as sleep } from 'node:timers/promises';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { POD, TASK_RESULT } from '@/controller/adapters/kubernetes/pod-kinds';
import { nodeIdOfPod } from '@/controller/adapters/runners/pod/identity';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Replica } from '@/testing/cluster/replicas';
import { isOver } from '@/testing/product/client';
import { until } from '@/testing/product/until';
import { progressAgesMs, withPage } from '../support/browser';
import { TRUE } from '../support/specs';
import { OURS, type WorkflowWatch } from './watches';

const REPORTS = 60;
const REPORT_GAP_MS = 470;

const SPEC: WorkflowSpec = {
  entrypoint: 'main',
  templates: [
    {
      name: 'main',
      steps: [
        [
          { name: 'clock', template: 'clock' },
          { name: 'item', template: 'work', withSequence: { count: '5000' } },
        ],
      ],
    },
    // This label keeps the played kubelet from ending it.
    { name: 'clock', container: TRUE, metadata: { labels: { bench: 'clock' } } },
    { name: 'work', container: TRUE },
  ],
};

/** The age of each report when it was drawn, from before the step's request to the API server. */
export function busyProgressAgesMs(client: KubeClient, replica: Replica, workflows: WorkflowWatch): Promise<number[]> {
  return withPage(replica, async (page) => {
    const { namespace } = replica.own;
    const name = await workflows.submit(SPEC);
    const clocks = { namespace, labelSelector: 'bench=clock' };
    const { metadata } = await until('the pod', async () => (await client.list(POD, clocks)).items[0]);
    const status = {
      phase: 'Running',
      containerStatuses: [{ name: 'main', image: TRUE.image, state: { running: {} } }],
    };
    await client.patch(POD, metadata, { status }, { subresource: 'status' });
    const key = { namespace, name: nodeIdOfPod(metadata) };
    const now = (): { progress: string } => ({ progress: `${Date.now()}/${10 ** 14}` });
    await client.create(TASK_RESULT, { metadata: { ...key, labels: metadata.labels }, ...now() });

    await page.goto(`${replica.url}/workflows/${namespace}/${name}`);
    const agesMs = await progressAgesMs(page, 'clock', async () => {
      for (let sent = 0; sent < REPORTS; sent++) {
        await Promise.all([client.patch(TASK_RESULT, key, now()), sleep(REPORT_GAP_MS)]);
      }
    });
    await client.delete(TASK_RESULT, key);
    await client.patch(POD, metadata, { metadata: { labels: OURS } });
    await workflows.until(name, isOver);
    return agesMs;
  });
}
