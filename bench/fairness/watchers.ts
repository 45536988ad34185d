import { encode } from '@/controller/api/grpc/encode';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { times } from '../support/specs';
import { timedMs, timeText } from '../support/timing';
import { followRun, grpcCall } from './large-runs';
import type { Rig } from './rig';

const WATCHERS = 100;
const STEPS = 300;

/** Begins to follow a run, and goes on until the signal. */
type Attach = (name: string, signal: AbortSignal) => Promise<unknown>;

/** A chain of `http` steps, which costs the server little else, alone and with each kind of reader. */
export async function watcherTrials(rig: Rig, url: string): Promise<Record<string, object>> {
  const { server } = rig;
  const steps = times(STEPS, (index) => [{ name: `s${index}`, template: 'work' }]);
  const spec: WorkflowSpec = {
    entrypoint: 'main',
    templates: [
      { name: 'main', steps },
      { name: 'work', http: { url } },
    ],
  };
  const discard = ({ body }: Response): void => void body?.pipeTo(new WritableStream()).catch(() => {});
  const watch = (name: string, signal: AbortSignal): Promise<Response> =>
    server.api.fetch(`/api/v1/workflow-events/default?listOptions.fieldSelector=metadata.name=${name}`, { signal });
  const kinds: Record<string, Attach> = {
    'Warming up': async () => {},
    Alone: async () => {},
    'REST watchers': async (name, signal) => discard(await watch(name, signal)),
    'gRPC watchers': (name, signal) => {
      const listOptions = { fieldSelector: `metadata.name=${name}` };
      const call = grpcCall(
        server,
        'WatchWorkflows',
        encode('WatchWorkflowsRequest', { namespace: 'default', listOptions }),
      );
      signal.addEventListener('abort', () => call.cancel());
      return new Promise((begun) => call.on('error', begun).on('metadata', begun).resume());
    },
    Dashboards: async (name, signal) => discard(await followRun(server, name, signal)),
    'Watchers and dashboards that never read': (name, signal) =>
      Promise.all([watch(name, signal), followRun(server, name, signal)]),
  };

  const results = new Map<string, { ms: number; cpuMs: number }>();
  for (const [kind, attach] of Object.entries(kinds)) {
    const name = `chain-${results.size}`;
    const readers = times(WATCHERS, () => new AbortController());
    const attached = await Promise.all(readers.map(({ signal }) => attach(name, signal)));
    const cpuBeforeMs = rig.cpuMs;
    const ms = await timedMs(async () => {
      await rig.submit(name, spec);
      const { status } = await rig.until(name);
      if (status?.phase !== 'Succeeded') throw new Error(`${name} did not succeed`);
    });
    results.set(kind, { ms, cpuMs: rig.cpuMs - cpuBeforeMs });
    // A response that is collected as garbage hangs up, so they are held until here.
    for (const index of attached.keys()) readers[index]?.abort();
  }
  const alone = results.get('Alone') ?? { ms: 0, cpuMs: 0 };
  const against = (ms: number, aloneMs: number): string => `${timeText(ms)}, ${(ms / aloneMs).toFixed(2)} ×`;
  return Object.fromEntries(
    [...results]
      .slice(1)
      .map(([kind, { ms, cpuMs }]) => [kind, { took: against(ms, alone.ms), CPU: against(cpuMs, alone.cpuMs) }]),
  );
}
