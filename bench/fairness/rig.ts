import { setTimeout as sleep } from 'node:timers/promises';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { isOver, type ServedWorkflow } from '@/testing/product/client';
import { resultsOf } from '@/testing/product/frames';
import { manifest } from '@/testing/product/manifests';
import { type ServerOptions, startServer, type TestServer } from '@/testing/product/server';
import { probe, probeEnv } from '../support/probe';
import { oneStep } from '../support/specs';
import { median, medianOf, timedMs, timeText } from '../support/timing';
import { cpuMs, memoryMb } from '../support/usage';

const HEAP_MB = 2048;
const SMALL_RUN_GAP_MS = 200;
const FIELDS = 'result.object.status.phase,result.object.status.progress';

/** A server under a heap cap, on which trials are measured while small runs come and go. */
export class Rig {
  readonly rows: Record<string, Record<string, string>> = {};
  private aloneMs = 0;
  private smallRuns = 0;

  private constructor(readonly server: TestServer) {}

  static async start({ args = [], config }: ServerOptions = {}): Promise<Rig> {
    const env = probeEnv({ tickMs: 5, collects: false, maxHeapMb: HEAP_MB });
    const rig = new Rig(await startServer({ args: ['--runtime', 'process', ...args], config, env }));
    rig.aloneMs = await medianOf(7, () => rig.smallRunMs());
    return rig;
  }

  get cpuMs(): number {
    return cpuMs([this.server.program.child.pid]);
  }

  async submit(name: string, spec: WorkflowSpec): Promise<void> {
    await this.server.api.submit(manifest('Workflow', { name }, spec));
  }

  /** It watches without the nodes, so that waiting costs the server little. */
  async until(name: string, holds: (workflow: ServedWorkflow) => boolean = isOver): Promise<ServedWorkflow> {
    const path = `/api/v1/workflow-events/default?listOptions.fieldSelector=metadata.name=${name}&fields=${FIELDS}`;
    for await (const { object } of resultsOf<{ object: ServedWorkflow }>(await this.server.api.fetch(path))) {
      if (holds(object)) return object;
    }
    throw new Error(`the watch of ${name} ended`);
  }

  /** Reads the reply without keeping it, so that the client takes little of the machine. */
  async request(method: string, path: string, body?: object): Promise<void> {
    const headers = { 'accept-encoding': 'identity' };
    const response = await this.server.api.fetch(path, { method, headers, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`${method} ${path}: ${await response.text()}`);
    await response.body?.pipeTo(new WritableStream());
  }

  async trial(title: string, work: () => Promise<unknown>): Promise<void> {
    await probe(this.server.program);
    const cpuBeforeMs = this.cpuMs;
    const smallMs: number[] = [];
    const ended = new AbortController();
    const crowd = async (): Promise<void> => {
      do {
        smallMs.push(await this.smallRunMs());
        await sleep(SMALL_RUN_GAP_MS);
      } while (!ended.signal.aborted);
    };
    const [tookMs] = await Promise.all([timedMs(work).finally(() => ended.abort()), crowd()]);
    const { stallMs, wallStallMs } = await probe(this.server.program);
    const ratio = (ms: number): string => `${(ms / this.aloneMs).toFixed(1)} ×`;
    this.rows[title] = {
      took: timeText(tookMs),
      CPU: timeText(this.cpuMs - cpuBeforeMs),
      'stall, CPU': timeText(stallMs),
      'stall, wall': timeText(wallStallMs),
      'small run, median': ratio(median(smallMs)),
      slowest: ratio(Math.max(...smallMs)),
      memory: `${memoryMb([this.server.program.child.pid], 'VmRSS').toFixed(0)} MB`,
    };
    console.error(`${title}: ${Object.values(this.rows[title]).join(', ')}`);
  }

  private smallRunMs(): Promise<number> {
    const name = `small-${this.smallRuns++}`;
    return timedMs(async () => {
      await this.submit(name, oneStep());
      await this.until(name);
    });
  }
}
