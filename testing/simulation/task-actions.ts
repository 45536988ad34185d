// Flyte's TaskActions in a simulation: what is drawn, what users do with them, and what must hold.

import type { Attempt } from '@/controller/ports/runner';
import { attemptsOf } from '@/controller/reconcilers/flyte/attempt';
import { type Action, endingOf, TASK_ACTION, type TaskActionSpec } from '@/lib/flyte/task-action';
import { sameData } from '@/lib/model/json';
import { conditionSpec, sampleAction, shellSpec } from '../flyte';
import type { MemoryStore } from './memory-store';
import { Random } from './random';
import type { Breach } from './rules';

const NAMESPACE = 'default';

export interface TaskActionPlan {
  readonly name: string;
  readonly atMs: number;
  /** A container task, unless it is one of these. */
  readonly kind?: 'condition' | 'invalid';
  readonly retries?: number;
  readonly abortAfterMs?: number;
}

export function randomTaskActions(seed: number): TaskActionPlan[] | undefined {
  const random = new Random(seed, 'task actions');
  const plan = (index: number): TaskActionPlan => ({
    name: `a${index}`,
    atMs: random.between(0, 3000),
    kind: random.maybe(0.4, () => random.pick(['condition', 'invalid'] as const)),
    retries: random.between(0, 2),
    abortAfterMs: random.maybe(0.3, () => random.between(0, 3000)),
  });
  return random.maybe(0.3, () => random.list(1, 4, plan));
}

function specOf({ kind, retries }: TaskActionPlan): Partial<TaskActionSpec> {
  if (kind === 'condition') return conditionSpec({ timeout: { seconds: 5n } });
  return { ...shellSpec('true', retries), ...(kind === 'invalid' && { inputUri: undefined }) };
}

export class TaskActions {
  private readonly stored = new Map<string, Action>();
  private readonly aborted = new Set<string>();

  constructor(private readonly store: MemoryStore) {}

  async watch(report: (breaches: Breach[]) => void): Promise<void> {
    await this.store.objects.watch(TASK_ACTION, ({ type, object }) => {
      const { name } = object.metadata;
      const before = this.stored.get(name);
      const ending = before && endingOf(before);
      if (ending && !sameData(ending, endingOf(object))) report([{ rule: 'results-stand', detail: name }]);
      if (type === 'put') this.stored.set(name, object);
      else this.stored.delete(name);
      if (type === 'deleted' && !ending && !this.aborted.has(name))
        report([{ rule: 'every-action-ends', detail: name }]);
    });
  }

  async submit(plan: TaskActionPlan): Promise<void> {
    await this.store.objects.create(TASK_ACTION, sampleAction(NAMESPACE, plan.name, specOf(plan)));
  }

  async abort(plan: TaskActionPlan): Promise<void> {
    const { name = '' } = sampleAction(NAMESPACE, plan.name).metadata;
    this.aborted.add(name);
    await this.store.objects.delete(TASK_ACTION, { namespace: NAMESPACE, name });
  }

  /** Whether what is stored still waits for this attempt's result. */
  awaits({ run, epoch }: Attempt): boolean {
    const action = this.stored.get(run.name);
    if (!action || action.metadata.deletionTimestamp || endingOf(action)) return false;
    return attemptsOf(action).at(-1)?.epoch === epoch;
  }

  /** Once idle, the hour has passed after which an ended action is collected, so none is left, and no finalizer. */
  breachesWhenIdle(): Breach[] {
    return [...this.stored].map(([name, { status }]) => ({
      rule: 'every-action-ends',
      detail: `${name} is still there: ${JSON.stringify(status?.conditions)}`,
    }));
  }
}
