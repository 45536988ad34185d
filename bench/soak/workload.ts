// Submitters and schedules, whose runs succeed, fail, are retried and are terminated.
import { EventEmitter, once } from 'node:events';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type Client, isOver, RefusedError } from '@/testing/product/client';
import { linesOf } from '@/testing/product/frames';
import { manifest, shell, specOf, waiting } from '@/testing/product/manifests';
import { loopOf, oneStep, times } from '../support/specs';
import { timedMs } from '../support/timing';

export const FAILING = 'echo out of luck; exit 1';

const SUBMITTERS = 8;
const SCHEDULES = ['@every 1s', '@every 3s', '@every 7s'];
/** Only catches a hang. */
const PATIENCE_MS = 600_000;
/** An API server without nodes has no garbage collector either. */
const TIDY: WorkflowSpec = { podGC: { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' } };

export class Workload {
  /** How many runs have ended; one that is retried counts each time. */
  ended = 0;
  latest = 'soak-0';
  private submitted = 0;
  private readonly ends = new EventEmitter();

  private constructor(private readonly api: Client) {}

  static async start(api: Client, signal: AbortSignal): Promise<Workload> {
    const workload = new Workload(api);
    const fields = 'result.type,result.object.metadata.name,result.object.status.phase';
    const events = await api.fetch(`/api/v1/workflow-events/${api.namespace}?fields=${fields}`, { signal });
    workload.noteEnds(events).catch((error) => signal.aborted || workload.ends.emit('error', error));
    await api.apply(manifest('WorkflowTemplate', { name: 'say' }, { ...specOf(shell('say', 'seq 100')), ...TIDY }));
    for (const [index, schedule] of SCHEDULES.entries()) {
      const workflowSpec = { workflowTemplateRef: { name: 'say' } };
      await api.apply(manifest('CronWorkflow', { name: `cron-${index}` }, { schedules: [schedule], workflowSpec }));
    }
    return workload;
  }

  /** Gives the times that its one-step runs took. None of its runs is open afterwards. */
  async runUntil(ended: number): Promise<number[]> {
    const latenciesMs: number[] = [];
    const submitter = async (): Promise<void> => {
      while (this.ended < ended) {
        const index = this.submitted++;
        const name = `soak-${index}`;
        const work = this.unusual(name).at(index % 12);
        if (work) await work();
        else latenciesMs.push(await timedMs(() => this.run(name, oneStep())));
      }
    };
    await Promise.all(times(SUBMITTERS, submitter));
    return latenciesMs;
  }

  private unusual(name: string): (() => Promise<unknown>)[] {
    const { api } = this;
    const failing = shell('main', FAILING);
    const terminate = (): Promise<unknown> => api.act(name, 'terminate').catch(unlessRefused);
    return [
      () => this.run(name, specOf(failing)),
      () => this.run(name, specOf({ ...failing, retryStrategy: { limit: '1' } })),
      () => this.run(name, specOf(failing)).then(() => this.untilEnded(name, () => api.act(name, 'retry'))),
      () => this.run(name, waiting(name).spec, terminate),
      () => this.run(name, specOf(shell('main', 'sleep 600')), terminate),
      () => this.run(name, { ...loopOf(3), synchronization: { mutexes: [{ name }] } }),
      () => this.run(name, { ...oneStep(), ttlStrategy: { secondsAfterCompletion: 1 } }),
    ];
  }

  private run(name: string, spec: WorkflowSpec, meanwhile?: () => Promise<unknown>): Promise<unknown> {
    return this.untilEnded(name, async () => {
      await this.api.submit(manifest('Workflow', { name, labels: { batch: name } }, { ...spec, ...TIDY }));
      this.latest = name;
      await meanwhile?.();
    });
  }

  private async untilEnded(name: string, begin: () => Promise<unknown>): Promise<void> {
    await Promise.all([once(this.ends, name, { signal: AbortSignal.timeout(PATIENCE_MS) }), begin()]);
  }

  private async noteEnds(events: Response): Promise<void> {
    const over = new Set<string>();
    for await (const line of linesOf(events)) {
      const { type, object }: { type: string; object: ArgoWorkflow } = JSON.parse(line).result;
      const { name = '' } = object.metadata;
      if (isOver(object) && !over.has(name)) {
        this.ended++;
        this.ends.emit(name);
      }
      over[isOver(object) && type !== 'DELETED' ? 'add' : 'delete'](name);
    }
    throw new Error('the watch on workflows has ended');
  }
}

/** The played kubelet ends a pod at once, and a run that has ended cannot be terminated. */
function unlessRefused(error: unknown): void {
  if (!(error instanceof RefusedError) || error.status >= 500) throw error;
}
