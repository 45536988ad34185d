import type { Settings } from '@/controller/engine/types';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { CONTROLLER_FAULTS, type FaultRates, OUTSIDE_FAULTS } from './faults';
import { Random } from './random';
import { randomWorkflow } from './random-workflow';
import { randomSchedule, type SchedulePlan } from './schedules';
import { randomTaskActions, type TaskActionPlan } from './task-actions';

export const VERBS = [
  'terminate',
  'stop',
  'suspend',
  'resume',
  'retry',
  'restartNode',
  'resubmit',
  'delete',
  'recreate',
  'editTemplate',
  'continue',
  'skipStep',
  'restartStep',
] as const;

export interface UserAction {
  readonly atMs: number;
  readonly workflow: string;
  readonly verb: (typeof VERBS)[number];
}

/** All that a simulation depends on, as plain data: it can be shrunk, saved, and kept as a test. */
export interface Scenario {
  /** Decides what steps do, and when faults fire. */
  readonly seed: number;
  readonly settings: Settings;
  readonly workflows: readonly { readonly name: string; readonly atMs: number; readonly spec: WorkflowSpec }[];
  readonly actions: readonly UserAction[];
  readonly schedule?: SchedulePlan;
  readonly taskActions?: readonly TaskActionPlan[];
  readonly faults: FaultRates;
  /** Nothing in it depends on timing, so it must end as it does without its faults. */
  readonly timeless: boolean;
}

/** Users act and faults fire for this long; then the runs are left to end. */
export const FAULT_PHASE_MS = 30_000;

export function scenarioOf(seed: number): Scenario {
  const random = new Random(seed, 'scenario');
  const timeless = random.bool(0.25);
  const workflows = random.list(1, 3, (i) => ({
    name: `w${i}`,
    atMs: random.between(0, 3000),
    spec: randomWorkflow(random, timeless),
  }));
  const action = (): UserAction => ({
    atMs: random.between(0, random.pick([8000, FAULT_PHASE_MS])),
    workflow: random.pick(workflows).name,
    verb: random.pick([...VERBS, 'retry', 'retry']),
  });
  // Leaving most faults out of each scenario lets the rare ones meet runs that got far.
  const rates = Object.entries(timeless ? CONTROLLER_FAULTS : { ...CONTROLLER_FAULTS, ...OUTSIDE_FAULTS })
    .filter(() => random.bool(0.4))
    .map(([name, most]) => [name, Math.ceil(most * random.next() * 1000) / 1000]);
  return {
    seed,
    settings: {
      mode: 'cluster',
      parallelism: random.maybe(0.15, () => random.between(1, 2)),
      namespaceParallelism: random.maybe(0.1, () => 1),
      templateReferencing: random.maybe(0.15, () => 'Secure' as const),
    },
    workflows,
    actions: timeless ? [] : random.list(0, 8, action),
    schedule: timeless ? undefined : randomSchedule(seed),
    taskActions: timeless ? undefined : randomTaskActions(seed),
    faults: Object.fromEntries(rates),
    timeless,
  };
}
