import { type Call, type Dag, isLoop, parameterText } from '../../model/template';
import { dependsOf } from '../depends';
import { quoted } from '../errors';
import { guidance } from '../suggest';
import { hasTags } from '../tags';
import { type CallContext, checkCall, hasHooks, Siblings } from './calls';
import { type Adjacency, cycleMessage, ordered, unrelated } from './graph';
import { checkNames, FIELD_NAME } from './names';
import type { Place } from './place';
import { checkTags, type Variables } from './variables';

/** A task reads a variable of another that it does not name as a dependency. */
interface TaskDependencies {
  node: number;
  ancestor: number;
  name: string;
  at: Place;
}

function reportUnknownTask(name: string, { indexes, hasComputedNames }: Siblings, at: Place): void {
  if (!hasComputedNames) at.error(() => `task ${quoted(name)} is not defined${guidance(name, [...indexes.keys()])}`);
}

function checkStyle(task: Call, at: Place, usesDepends: boolean): void {
  const hasDependencies = Boolean(task.dependencies?.length);
  if ((usesDepends || hasDependencies) && /^\d/.test(task.name)) {
    at.in('name').error("a task's name cannot begin with a digit where 'depends' or 'dependencies' is used");
  }
  if (usesDepends && hasDependencies) {
    at.in('dependencies').error("one DAG cannot use both 'depends' and 'dependencies'");
  }
  if (usesDepends && task.continueOn) {
    at.in('continueOn').error(`a DAG that uses 'depends' has no 'continueOn'; depend on ${task.name}.Failed instead`);
  }
}

function dependenciesOf(task: Call, at: Place, dag: Dag, siblings: Siblings): number[] {
  if (hasTags(task.depends ?? '')) return [];
  const byName = (name: string): Call | undefined => dag.tasks[siblings.indexes.get(name) ?? -1];
  const place = at.in(task.depends ? 'depends' : 'dependencies');
  place.spendOnSource(task.depends ?? '');
  const { names = [], loopNames = [] } = place.attempt('error', () => dependsOf(task, byName)) ?? {};
  for (const name of names) if (!byName(name) && !hasTags(name)) reportUnknownTask(name, siblings, place);
  for (const name of loopNames) {
    const other = byName(name);
    if (other && !isLoop(other)) place.error(`${quoted(name)} has no items, so it has no AnySucceeded or AllFailed`);
  }
  return names.map((name) => siblings.indexes.get(name)).filter((index) => index !== undefined);
}

/** Argo refuses an argument that begins with the tag. Elsewhere it finds out only if the task runs. */
function reportUnrelated({ name, at, node, ancestor }: TaskDependencies, { tasks }: Dag): void {
  at.spend('value', tasks[node]?.arguments?.parameters?.length);
  const [reader = '', producer = ''] = [tasks[node]?.name, tasks[ancestor]?.name];
  const { parameters = [], artifacts = [] } = tasks[node]?.arguments ?? {};
  const texts = [
    ...parameters.map(({ value }) => parameterText(value ?? '')),
    ...artifacts.map(({ from }) => String(from)),
  ];
  const isArgument = at.path.at(-4) === 'arguments' && texts.some((text) => text.startsWith(`{{${name}`));
  const isRefused = isArgument || (name.endsWith('.status') && !tasks[ancestor]?.hooks);
  const message =
    node === ancestor
      ? `${quoted(reader)} reads ${name}, but a task cannot read from itself`
      : `missing dependency: ${quoted(reader)} reads ${name}, but does not depend on ${quoted(producer)}`;
  at.report(isRefused && !at.path.includes('hooks') ? 'error' : 'warning', message);
}

function checkTasks(
  dag: Dag,
  at: Place,
  edges: Adjacency,
  siblings: Siblings,
  around: CallContext,
): TaskDependencies[] {
  const readings: TaskDependencies[] = [];
  for (const [node, [task, place]] of at.each('tasks', dag.tasks).entries()) {
    const direct = new Set(edges[node]);
    const others: Variables = {
      has(name, reader) {
        if (!siblings.has(name, reader)) return false;
        const ancestor = siblings.indexOf(name);
        if (ancestor === undefined || direct.has(ancestor)) return true;
        const reading = { node, ancestor, name, at: reader };
        if (ancestor !== node) readings.push(reading);
        else if (!hasHooks(task)) reportUnrelated(reading, dag);
        return true;
      },
      near: (name) => siblings.near(name),
      whyNot: (name) => siblings.whyNot(name),
    };
    checkCall(task, place, others, around);
  }
  return readings;
}

/** Gives the variables that the template's outputs can read. */
export function checkDag(dag: Dag, at: Place, around: CallContext): Variables {
  const tasks = at.each('tasks', dag.tasks);
  const siblings = new Siblings('tasks', tasks, around);
  const usesDepends = dag.tasks.some((task) => task.depends);
  if (tasks.length === 0) at.in('tasks').error('a DAG needs at least one task');
  checkNames(tasks, FIELD_NAME);
  for (const [task, place] of tasks) checkStyle(task, place, usesDepends);

  const edges = tasks.map(([task, place]) => dependenciesOf(task, place, dag, siblings));
  const { order, cycle } = ordered(edges);
  if (cycle) {
    const place = at.in('tasks', cycle[0] ?? 0, usesDepends ? 'depends' : 'dependencies');
    place.error(cycleMessage(cycle.map((index) => dag.tasks[index]?.name)));
  }

  const readings = checkTasks(dag, at, edges, siblings, around);
  const isComputed = dag.tasks.some(({ name, depends = '', dependencies = [] }) =>
    [name, depends, ...dependencies].some(hasTags),
  );
  if (!cycle && !isComputed)
    for (const each of unrelated(edges, order, readings, at.budget)) reportUnrelated(each, dag);

  const { target = '' } = dag;
  checkTags(target, at.in('target'), around.variables);
  for (const name of hasTags(target) ? [] : target.split(' ')) {
    if (name && !siblings.indexes.has(name)) reportUnknownTask(name, siblings, at.in('target'));
  }
  return siblings;
}
