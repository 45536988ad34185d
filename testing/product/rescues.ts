// Runs that end well only if a person restarts a step, skips it, and continues with a mended template.
import type { RetryRequest } from '@/lib/model/retry';
import type { Template } from '@/lib/model/template';
import { type Client, nodeCalled } from './client';
import { manifest, shell, specOf } from './manifests';
import { until } from './until';

const ACTIONS_PER_RUN = 3;

export function intervene(api: Client, name: string, request: RetryRequest): Promise<unknown> {
  return api.call('POST', `/api/headway/runs/${api.namespace}/${name}/retry`, request);
}

interface RescueOptions {
  /** What each step runs first. `what` is `hang`, `broken`, `mended` or `last`. */
  readonly prelude?: (what: string) => string;
  /** Whether the step `hang` of a run has got past its prelude so many times. */
  readonly hasHung?: (name: string, times: number) => boolean;
}

export class Rescues {
  readonly names: string[] = [];
  private actions = 0;

  constructor(
    private readonly api: Client,
    private readonly options: RescueOptions = {},
  ) {}

  /** Waits until the latest run needs its next action, and takes it. */
  async act(): Promise<void> {
    const { api } = this;
    const name = `rescued-${Math.floor(this.actions / ACTIONS_PER_RUN)}`;
    const stage = this.actions++ % ACTIONS_PER_RUN;
    if (stage === 0) await this.submit(name);
    if (stage < 2) {
      await this.untilHung(name, stage);
      await intervene(api, name, stage === 0 ? { restart: ['hang'] } : { skip: [{ step: 'hang' }] });
    } else {
      await api.waitFor(name);
      await intervene(api, name, { edit: JSON.stringify(this.step('broken', 'mended', 'true')) });
    }
  }

  /** Takes the actions that the latest run still needs, and gives the phases in which all have ended. */
  async finish(): Promise<(string | undefined)[]> {
    while (this.actions % ACTIONS_PER_RUN) await this.act();
    return Promise.all(this.names.map(async (name) => (await this.api.waitFor(name)).status?.phase));
  }

  private async submit(name: string): Promise<void> {
    const templates = [
      this.step('hang', 'hang', 'trap exit TERM; sleep 600 & wait'),
      this.step('broken', 'broken', 'exit 1'),
      this.step('last', 'last', 'true'),
    ];
    const steps = templates.map(({ name = '' }) => [{ name, template: name }]);
    const podGC = { strategy: 'OnPodCompletion', deleteDelayDuration: '0s' } as const;
    await this.api.submit(manifest('Workflow', { name }, { ...specOf({ name: 'main', steps }, ...templates), podGC }));
    this.names.push(name);
  }

  private step(name: string, what: string, script: string): Template {
    return shell(name, `${this.options.prelude?.(what) ?? 'true'}; ${script}`);
  }

  private untilHung(name: string, restarts: number): Promise<unknown> {
    const { api, options } = this;
    return until(`${name} to hang`, async () => {
      const { nodes } = await api.call<{ nodes: unknown[] }>(
        'GET',
        `/api/headway/runs/${api.namespace}/${name}/attempts`,
      );
      if (nodes.length < restarts || nodeCalled(await api.get(name), 'hang')?.phase !== 'Running') return false;
      return options.hasHung?.(name, restarts + 1) ?? true;
    });
  }
}
