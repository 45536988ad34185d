import { setTimeout as sleep } from 'node:timers/promises';
import { Client, credentials, Metadata } from '@grpc/grpc-js';
import { encode } from '@/controller/api/grpc/encode';
import { LIVE_PATH } from '@/lib/live/protocol';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { TestServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';
import { probe } from '../support/probe';
import { timeText } from '../support/timing';
import type { Rig } from './rig';

const NAME = 'large';
const WORKFLOW = `/api/v1/workflows/default/${NAME}`;
const RUN = `/api/headway/runs/default/${NAME}`;
const POLL_MS = 1000;
const HANG_MS = 3600_000;

/** The worst case: every item is open at once, and stays so. As `http` steps they take no slot from the small runs. */
function openLoop(items: number, url: string): WorkflowSpec {
  return {
    entrypoint: 'main',
    templates: [
      { name: 'main', steps: [[{ name: 'item', template: 'work', withSequence: { count: String(items) } }]] },
      { name: 'work', http: { url, timeoutSeconds: HANG_MS / 1000 } },
    ],
  };
}

/** Opens a call of Argo's workflow service, whose replies it does not decode. */
export function grpcCall(
  server: TestServer,
  method: string,
  request: Buffer,
): ReturnType<Client['makeServerStreamRequest']> {
  const options = { 'grpc.enable_http_proxy': 0, 'grpc.max_receive_message_length': -1 };
  const client = new Client(new URL(server.url).host, credentials.createInsecure(), options);
  const asIs = (bytes: Buffer): Buffer => bytes;
  const metadata = Metadata.fromHttp2Headers({ authorization: `Bearer ${server.token}` });
  const call = client.makeServerStreamRequest(`/workflow.WorkflowService/${method}`, asIs, asIs, request, metadata);
  return call.on('status', () => client.close());
}

export function followRun({ api }: TestServer, name: string, signal?: AbortSignal): Promise<Response> {
  const body = JSON.stringify([{ id: 'bench.run', topic: 'run', params: { namespace: 'default', name } }]);
  return api.fetch(LIVE_PATH, { method: 'POST', body, signal });
}

async function readSnapshot(server: TestServer): Promise<void> {
  const reader = (await followRun(server, NAME)).body?.pipeThrough(new TextDecoderStream()).getReader();
  let tail = '';
  while (reader && !tail.includes(']}}\n\n')) tail = tail.slice(-8) + (await reader.read()).value;
  await reader?.cancel();
}

/** `silentUrl` never answers. */
export async function largeRunTrials(rig: Rig, nodes: number, silentUrl: string): Promise<void> {
  const { server } = rig;
  // Beside its items, the run has a node for its template, its step group and its loop.
  const items = nodes - 3;
  const waitsFor = (count: number): Promise<unknown> =>
    until(
      `${count} open steps`,
      async () => {
        // A scrape looks at every open node.
        await sleep(POLL_MS);
        const text = await (await server.api.fetch('/metrics')).text();
        const figure = (name: string): number => Number(text.split(`\n${name} `)[1]?.split('\n')[0]);
        const isIdle =
          figure('headway_queue_depth{loop="steps"}') + figure('headway_queue_depth{loop="workflows"}') === 0;
        return isIdle && figure('headway_waits{kind="step"}') >= count;
      },
      HANG_MS,
    );
  const expanded = async (name: string): Promise<void> => {
    await rig.until(name, ({ status }) => status?.progress === `0/${items}`);
    await waitsFor(items);
  };
  const terminate = async (): Promise<void> => {
    await rig.request('PUT', `${WORKFLOW}/terminate`, {});
    await rig.until(NAME);
  };

  await rig.trial('Expand the loop', async () => {
    await rig.submit(NAME, openLoop(items, silentUrl));
    await expanded(NAME);
  });
  await rig.trial('Get, REST', () => rig.request('GET', WORKFLOW));
  const get = encode('WorkflowGetRequest', { namespace: 'default', name: NAME });
  await rig.trial('Get, gRPC', () => grpcCall(server, 'GetWorkflow', get).toArray());
  await rig.trial('Live snapshot', () => readSnapshot(server));
  await rig.trial('Why, while open', () => rig.request('GET', `${RUN}/why`));

  await server.restart();
  const { stallMs, wallStallMs } = await probe(server.program);
  rig.rows['Start, and load it'] = {
    CPU: timeText(rig.cpuMs),
    'stall, CPU': timeText(stallMs),
    'stall, wall': timeText(wallStallMs),
  };
  await rig.trial('Take it up again', async () => {
    await rig.request('PUT', `${WORKFLOW}/suspend`, {});
    await rig.until(NAME, ({ status }) => status?.phase === 'Running');
    await waitsFor(items);
  });
  await rig.request('PUT', `${WORKFLOW}/resume`, {});
  await rig.trial('Terminate', terminate);
  await rig.trial('Why, once failed', () => rig.request('GET', `${RUN}/why`));
  await rig.trial('Get from the archive', async () => {
    const { metadata } = await server.api.call('GET', `${WORKFLOW}?fields=metadata`);
    await rig.request('GET', `/api/v1/archived-workflows/${metadata.uid}`);
  });
  await rig.trial('Preview with new templates', () =>
    rig.request('POST', `${RUN}/retry-preview`, { currentTemplates: true }),
  );
  await rig.trial('Retry', async () => {
    await rig.request('POST', `${RUN}/retry`, {});
    await expanded(NAME);
  });
  await rig.trial('Earlier attempts', () => rig.request('GET', `${RUN}/attempts`));
  await rig.trial('Delete it while it runs', async () => {
    await rig.request('DELETE', WORKFLOW);
    await waitsFor(0);
  });
}

/** A loop whose items all have a result to keep, and a last step that fails. */
export async function keptResultTrials(rig: Rig, nodes: number): Promise<void> {
  const loop = { name: 'item', template: 'work', withSequence: { count: String(nodes - 5) } };
  const spec: WorkflowSpec = {
    entrypoint: 'main',
    templates: [
      { name: 'main', steps: [[loop], [{ name: 'last', template: 'fail' }]] },
      { name: 'work', suspend: { duration: '0' } },
      { name: 'fail', container: { image: 'busybox', command: ['false'] } },
    ],
  };
  await rig.trial('Run a loop to its end', async () => {
    await rig.submit(NAME, spec);
    await rig.until(NAME);
  });
  await rig.trial('Continue with new templates', async () => {
    await rig.request('POST', `${RUN}/retry`, { currentTemplates: true });
    await rig.until(NAME);
  });
  await rig.trial('Resubmit, memoized', () => rig.request('PUT', `${WORKFLOW}/resubmit`, { memoized: true }));
}
