// What people do in a simulation. They reach the store as the service does, through the production actions.

import type { Clock } from '@/controller/base/clock';
import {
  continueRun,
  intervene,
  type Provisional,
  resubmit,
  resume,
  retry,
  stop,
  suspend,
  terminate,
} from '@/controller/engine/actions';
import type { DecisionContext } from '@/controller/engine/types';
import type { Store } from '@/controller/ports/store';
import { changeRun } from '@/controller/reconcilers/change-run';
import { withReferences } from '@/controller/reconcilers/workflow/references';
import { ignoreCodes } from '@/lib/model/errors';
import { CONFIG_MAP, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { isLeaf, TOP } from '@/lib/model/node';
import type { ConfigMap } from '@/lib/model/objects';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { Run, RunPatch } from '@/lib/model/run';
import { Random } from './random';
import { randomMend } from './random-mend';
import { LEVELS, SEMAPHORES } from './random-workflow';
import type { Scenario, UserAction } from './scenario';

const NAMESPACE = 'default';
export const SEMAPHORE_SIZE = 2;

export function semaphores(): ConfigMap {
  const keys = ['run', ...Array.from({ length: LEVELS + 1 }, (_, level) => level)].map((level) => `level-${level}`);
  const data = Object.fromEntries(keys.map((key) => [key, String(SEMAPHORE_SIZE)]));
  return { kind: CONFIG_MAP.kind, metadata: { namespace: NAMESPACE, name: SEMAPHORES }, data };
}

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
    await this.store.objects.create(CONFIG_MAP, semaphores());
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
    const signature = { by: 'user', atMs: nowMs };
    const plan = (action: (current: Run, context: DecisionContext) => Provisional<{ patch: RunPatch }>): Promise<Run> =>
      change(async (current) => {
        const { settings } = this.scenario;
        const { result } = await withReferences(store.objects, (references) =>
          action(current, { settings, references }),
        );
        if (!result) throw new Error(`${verb} gave no result`);
        return result.patch;
      });
    switch (verb) {
      case 'continue': {
        const spec = randomMend(run.spec, this.random, false);
        return plan((current, context) => continueRun(current, { spec }, signature, context));
      }
      case 'skipStep':
      case 'restartStep': {
        const undone = [...run.nodes.descendants(TOP)].filter(
          (node) => isLeaf(node) && (!hasEnded(node.phase) || isFailure(node.phase)),
        );
        const step = this.random.pick([...undone.map(({ id }) => id), ...(undone.length > 0 ? [] : [name])]);
        const options = verb === 'skipStep' ? { skip: [{ step, outputs: { result: '[1]' } }] } : { restart: [step] };
        const isRetry = (current: Run): boolean => verb === 'skipStep' && hasEnded(current.status.phase);
        return plan((current, context) =>
          (isRetry(current) ? continueRun : intervene)(current, options, signature, context),
        );
      }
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
