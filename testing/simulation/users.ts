// What people do in a simulation. They reach the store as the service does, through the production actions.

import type { Clock } from '@/controller/base/clock';
import { resubmit, resume, retry, stop, suspend, terminate } from '@/controller/engine/actions';
import type { Store } from '@/controller/ports/store';
import { changeRun } from '@/controller/reconcilers/change-run';
import { ignoreCodes } from '@/lib/model/errors';
import { CONFIG_MAP, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Run } from '@/lib/model/run';
import { Random } from './random';
import { LEVELS, SEMAPHORES } from './random-workflow';
import type { Scenario, UserAction } from './scenario';

const NAMESPACE = 'default';
export const SEMAPHORE_SIZE = 2;

export class Users {
  private readonly random: Random;

  constructor(
    private readonly scenario: Scenario,
    private readonly store: Store,
    private readonly clock: Clock,
  ) {
    this.random = new Random(scenario.seed, 'users');
  }

  async prepare(): Promise<void> {
    const keys = ['run', ...Array.from({ length: LEVELS + 1 }, (_, level) => level)].map((level) => `level-${level}`);
    const data = Object.fromEntries(keys.map((key) => [key, String(SEMAPHORE_SIZE)]));
    await this.store.objects.create(CONFIG_MAP, { metadata: { namespace: NAMESPACE, name: SEMAPHORES }, data });
    for (const { name, spec } of this.scenario.workflows) {
      await this.store.objects.create(WORKFLOW_TEMPLATE, { metadata: { namespace: NAMESPACE, name }, spec });
    }
  }

  async submit(name: string, written: WorkflowSpec): Promise<void> {
    const spec = this.scenario.settings.templateReferencing ? { workflowTemplateRef: { name } } : written;
    await this.store.runs.create({ metadata: { namespace: NAMESPACE, name }, spec });
  }

  /** An action may be refused, since it comes at any moment. */
  async act(action: UserAction): Promise<void> {
    const run = await this.store.runs.get({ namespace: NAMESPACE, name: action.workflow });
    if (run) await this.perform(action, run).catch(ignoreCodes('Invalid', 'NotFound', 'AlreadyExists'));
  }

  private async perform({ verb, workflow: name, atMs }: UserAction, run: Run): Promise<unknown> {
    const { store, clock } = this;
    const nowMs = clock.now();
    const change = (action: Parameters<typeof changeRun>[2]): Promise<Run> =>
      changeRun(store.runs, run.metadata, action, clock);
    switch (verb) {
      case 'terminate':
      case 'suspend':
        return change({ terminate, suspend }[verb]);
      case 'stop':
      case 'resume':
      case 'retry':
        return change((current) => ({ stop, resume, retry })[verb](current, {}, nowMs));
      case 'restartNode': {
        const id = this.random.pick([name, ...[...run.nodes.descendants(name)].map((node) => node.id)]);
        return change((current) => retry(current, { restartSuccessful: true, nodeFieldSelector: `id=${id}` }, nowMs));
      }
      case 'resubmit':
        return store.runs.create(resubmit(run, { name: `${name}-${atMs}`, memoized: this.random.bool(0.7) }, nowMs));
      case 'delete':
        return store.runs.delete(run.metadata);
      case 'recreate':
        await store.runs.delete(run.metadata);
        return this.submit(name, run.spec);
      case 'editTemplate': {
        const template = await store.objects.get(WORKFLOW_TEMPLATE, run.metadata);
        return (
          template &&
          store.objects.update(WORKFLOW_TEMPLATE, { ...template, spec: { ...template.spec, priority: atMs } })
        );
      }
    }
  }
}
