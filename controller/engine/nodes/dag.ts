import { groupBy } from '@/lib/base/maps';
import type { DependsResult } from '@/lib/language/depends';
import { isSettled, type RunNode } from '@/lib/model/node';
import { isFailure, wasPassedOver } from '@/lib/model/phases';
import type { NodeTree } from '@/lib/model/tree';
import type { Changed } from '../agenda';
import { closure, type Gate, gateOf, isOpen, OPEN, yieldWait } from '../gate';
import type { Pass } from '../pass';
import { fillFor } from '../scope';
import { placeOfCall, startCall } from '../start/call';
import { addUnrunNode } from '../start/create';
import { fireChildHooks, hooksHaveSettled } from '../start/hooks';
import { countOfCalls, unlessPlain } from '../step-count';
import { templateFor } from '../templates';
import type { Done, Outcome } from '../types';
import { type DagPlan, type PlannedTask, planOf } from './dag-plan';
import { failsCall, lostDaemonVerdict, servedDaemons } from './failure';
import { unfinishedOutcome } from './fan';
import { templateOutputs } from './outputs';

/** What starting a task takes for each of its dependencies, in the steps of an expression. */
const DEPENDENCY_STEPS = 50;

function nodeOfTask(nodes: NodeTree, dag: RunNode, { call }: Pick<PlannedTask, 'call'>): RunNode | undefined {
  const node = nodes.named(`${dag.name}.${call.name}`);
  return node?.reopened ? undefined : node;
}

function resultOf(nodes: NodeTree, node: RunNode | undefined): DependsResult {
  const items = node?.type === 'TaskGroup' ? nodes.tally(node.id).children : undefined;
  return {
    Succeeded: node?.phase === 'Succeeded',
    Failed: node?.phase === 'Failed',
    Errored: node?.phase === 'Error',
    Skipped: node?.phase === 'Skipped',
    Omitted: node?.phase === 'Omitted',
    Daemoned: node?.daemoned === true,
    AnySucceeded: items !== undefined && items.succeeded > 0,
    AllFailed: items !== undefined && items.failed === items.all,
  };
}

/** The tasks that may have become ready. Only a DAG that was held back has to look through its list. */
function* candidates(pass: Pass, dag: RunNode, plan: DagPlan, changed: Changed): Generator<PlannedTask> {
  if (dag.restoring) {
    yield* plan.tasks.filter(({ call }) => dag.restoring?.includes(call.name));
  } else if (changed === 'all' || dag.waits?.some(({ kind }) => kind !== 'children')) {
    for (let cursor = dag.cursor ?? 0; cursor < plan.tasks.length; cursor += 1)
      yield* plan.tasks.slice(cursor, cursor + 1);
  } else {
    const tasks = pass.nodes
      .pick(changed)
      .map((child) => plan.byName.get(pass.nodes.get(child.hook?.of ?? child.id)?.call ?? ''));
    yield* [...new Set(tasks.flatMap((task) => task?.dependants ?? []))].sort((a, b) => a.index - b.index);
  }
}

function startReadyTasks(pass: Pass, dag: RunNode, plan: DagPlan, changed: Changed): Gate {
  // Readiness is judged as of now: what settles at once wakes the DAG again, however the candidates were found.
  const { nodes } = pass;
  const hasSettled = (task: PlannedTask): boolean => {
    const node = nodeOfTask(nodes, dag, task);
    return node !== undefined && isSettled(node) && hooksHaveSettled(pass, node, task.call);
  };
  let closed: Gate = OPEN;
  for (const task of candidates(pass, dag, plan, changed)) {
    // The last dependency tends to be the last to settle, so a wide join is mostly refused at the first look.
    if (nodeOfTask(nodes, dag, task) || task.dependencies.findLast((each) => !hasSettled(each))) continue;
    const runs = task.depends.holds((name) => resultOf(nodes, nodes.named(`${dag.name}.${name}`)));
    const gate = runs ? gateOf(pass, dag) : { wait: yieldWait(pass) };
    if (gate.wait) return gate;
    if (!isOpen(gate)) {
      closed = gate;
      continue;
    }
    pass.meter.steps += task.dependencies.length * DEPENDENCY_STEPS;
    const after = task.dependencies.flatMap((each) => nodeOfTask(nodes, dag, each)?.id ?? []);
    const place = placeOfCall(pass, dag, dag, task.call, task.index, after.length > 0 ? after : undefined);
    if (runs) startCall(pass, dag, place, task.call);
    else addUnrunNode(pass, place, { phase: 'Omitted', message: 'omitted: depends condition not met' });
  }
  return closed;
}

function advanceCursor(pass: Pass, dag: RunNode, { tasks }: DagPlan): void {
  let cursor = dag.cursor ?? 0;
  for (let task = tasks[cursor]; task && nodeOfTask(pass.nodes, dag, task); task = tasks[cursor]) cursor += 1;
  pass.hint(dag.id, cursor);
}

/** The failure that decides the DAG: a target's own, or one that a skipped or omitted target inherits and does not tolerate. */
function culpritOf(pass: Pass, dag: RunNode, { targets }: DagPlan): RunNode | undefined {
  const alike = groupBy(targets, ({ call: { continueOn } }) => `${!continueOn?.failed}/${!continueOn?.error}`);
  for (const group of alike.values()) {
    const reached = new Set(group);
    for (const task of reached) {
      const node = nodeOfTask(pass.nodes, dag, task);
      if (node && [task, ...group.slice(0, 1)].every(({ call }) => failsCall(call, node.phase))) return node;
      if (node && wasPassedOver(node.phase)) for (const dependency of task.dependencies) reached.add(dependency);
    }
  }
  return undefined;
}

function verdictOf(pass: Pass, dag: RunNode, plan: DagPlan): Done {
  const culprit = culpritOf(pass, dag, plan);
  if (!culprit || !isFailure(culprit.phase)) {
    return { phase: 'Succeeded', outputs: templateOutputs(pass, dag, templateFor(pass.run, dag).template) };
  }
  return { phase: culprit.phase, message: `child '${culprit.id}' failed`, interrupted: culprit.interrupted };
}

/** After a retry the daemons come up first, since kept results no longer make their dependants wait for them. */
function withDaemonsRestored(pass: Pass, dag: RunNode): RunNode {
  const restored = dag.restoring?.every((name) => {
    const node = nodeOfTask(pass.nodes, dag, { call: { name } });
    return node && isSettled(node);
  });
  return restored ? pass.update(dag.id, { restoring: undefined }) : dag;
}

export function evaluateDag(pass: Pass, stored: RunNode, changed: Changed): Outcome {
  const lost = lostDaemonVerdict(pass, stored);
  if (lost) return lost;
  const { template, scope } = templateFor(pass.run, stored);
  const body = template.dag ?? { tasks: [] };
  const plan = planOf(body, fillFor(pass, stored, body.target ?? ''));
  const declared = plan.tasks.length;
  if (declared !== stored.declared) {
    const count = countOfCalls(
      pass.run,
      scope,
      plan.tasks.map(({ call }) => call),
    );
    pass.update(stored.id, { declared, planned: unlessPlain(count, declared) });
  }
  const dag = withDaemonsRestored(pass, pass.node(stored.id));
  const createdBefore = pass.created;
  fireChildHooks(pass, dag, changed);
  const gate = startReadyTasks(pass, dag, plan, stored.restoring ? 'all' : changed);
  advanceCursor(pass, dag, plan);

  const { children, hooks } = pass.nodes.tally(dag.id);
  const allStarted = children.all >= plan.tasks.length;
  // Once nothing is left to need it, a daemon that is restarting holds nothing up.
  const unneeded = allStarted
    ? servedDaemons(pass, dag).filter((each) => each.parentId === dag.id && each.role === 'child' && !isSettled(each))
    : [];
  const busy = pass.created > createdBefore || children.unsettled + hooks.unsettled > unneeded.length;
  const outcome = unfinishedOutcome({ wait: gate.wait, closed: closure(pass, dag) }, busy);
  if (outcome && 'waits' in outcome) return outcome;
  pass.update(dag.id, { targets: plan.targets.flatMap((task) => nodeOfTask(pass.nodes, dag, task)?.id ?? []) });
  if (!outcome && !allStarted)
    throw new Error(`the DAG '${dag.displayName}' has tasks that can neither start nor be omitted`);
  return outcome ?? verdictOf(pass, dag, plan);
}
