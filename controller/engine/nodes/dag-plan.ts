import { type Depends, dependsOf } from '@/lib/language/depends';
import type { Call, Dag } from '@/lib/model/template';
import { NodeFault } from '../types';

export interface PlannedTask {
  readonly call: Call;
  /** Its place among the declared tasks. */
  readonly index: number;
  readonly depends: Depends;
  readonly dependencies: readonly PlannedTask[];
  readonly dependants: readonly PlannedTask[];
}

export interface DagPlan {
  /** The tasks that the targets need, in declared order. */
  readonly tasks: readonly PlannedTask[];
  readonly byName: ReadonlyMap<string, PlannedTask>;
  readonly targets: readonly PlannedTask[];
}

interface Linked extends PlannedTask {
  readonly dependencies: Linked[];
  readonly dependants: Linked[];
}

function buildPlan({ tasks: calls }: Dag, target: string): DagPlan {
  const declared = new Map(calls.map((call) => [call.name, call]));
  const all = calls.map((call, index): Linked => {
    return { call, index, depends: dependsOf(call, (name) => declared.get(name)), dependencies: [], dependants: [] };
  });
  const byName = new Map(all.map((task) => [task.call.name, task]));
  const named = (name: string): Linked => {
    const task = byName.get(name);
    if (!task) throw new NodeFault(`the DAG has no task '${name}'`);
    return task;
  };
  for (const task of all) for (const name of new Set(task.depends.names)) task.dependencies.push(named(name));
  const followed = new Set(all.flatMap(({ dependencies }) => dependencies));
  const targets = target ? target.split(/\s+/).map(named) : all.filter((task) => !followed.has(task));

  const needed = new Set(targets);
  for (const task of needed) {
    for (const dependency of task.dependencies) {
      needed.add(dependency);
      dependency.dependants.push(task);
    }
  }
  return { tasks: all.filter((task) => needed.has(task)), byName, targets };
}

/** A target can come from a parameter, so one template may have several plans. Few have more than one. */
const PLANS_KEPT = 16;
const plans = new WeakMap<Dag, Map<string, DagPlan>>();

export function planOf(dag: Dag, target: string): DagPlan {
  const known = plans.get(dag) ?? new Map<string, DagPlan>();
  const plan = known.get(target) ?? buildPlan(dag, target.trim());
  if (known.size < PLANS_KEPT) known.set(target, plan);
  plans.set(dag, known);
  return plan;
}
