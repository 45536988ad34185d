// Lays a run's nodes over what its templates declare, so that steps are there to see before they start.
import { dependsOf } from '../language/depends';
import { type NodeId, type RunNode, TOP } from '../model/node';
import { type Run, specOf } from '../model/run';
import { type Call, type Hook, isLoop } from '../model/template';
import { callNamed, templateOf } from '../model/templates';
import { attemptsOf, bodyOf } from './attempts';
import type { Item } from './item';
import { loopItems } from './loop-items';
import { itemAt, startedItem } from './make-item';

export function topItems(run: Run): Item[] {
  const spec = specOf(run);
  const { name } = run.metadata;
  const started = run.nodes.children(TOP);
  const node = started.find(({ role }) => role !== 'hook');
  const entry = itemAt(run, { name, label: name, node, invocation: { template: spec.entrypoint } });
  const hooks = hookItems(run, entry, exitHandlerOf(spec), started);
  return [entry, ...hooks.map((hook) => ({ ...hook, label: hook.templateName ?? hook.label, after: [] }))];
}

export function childItems(run: Run, parent: Item): Item[] {
  if (parent.kind === 'loop') return loopItems(run, parent);
  if ((parent.attempts ?? 0) > 1) return attemptsOf(run.nodes, parent.node).map((node) => attemptItem(parent, node));
  if (parent.kind !== 'template') return [];
  const body = parent.node && bodyOf(run.nodes, parent.node);
  const started = body ? run.nodes.children(body.id) : [];
  const { steps, dag, containerSet } =
    (body?.calls ? templateOf(run, run.nodes, body)?.template : parent.template) ?? {};
  const bodyName = body?.name ?? parent.name;
  if (steps) return stepItems(run, parent, bodyName, steps, started);
  const members = containerSet?.containers.map(({ name, dependencies }) => ({ name, dependencies }));
  const tasks = dag?.tasks ?? members;
  return tasks ? taskItems(run, parent, bodyName, tasks, started) : undeclaredItems(run, parent, started);
}

function attemptItem(step: Item, node: RunNode): Item {
  const label = `Attempt ${node.index + 1}`;
  return { ...step, id: node.id, name: node.name, label, node, parent: step, after: [], hook: undefined, attempts: 0 };
}

/** Groups of steps have no items: each step follows those of the group before. */
function stepItems(
  run: Run,
  parent: Item,
  bodyName: string,
  groups: readonly (readonly Call[])[],
  started: readonly RunNode[],
): Item[] {
  let after: readonly NodeId[] = [];
  return groups.flatMap((calls, index) => {
    const group = started.find((node) => node.index === index);
    const inGroup = group ? run.nodes.children(group.id) : [];
    const steps = callItems(run, parent, `${bodyName}[${index}]`, calls, inGroup).map((step) => ({ ...step, after }));
    if (steps.length > 0) after = steps.map(({ id }) => id);
    return withHooks(run, steps, inGroup);
  });
}

function taskItems(
  run: Run,
  parent: Item,
  bodyName: string,
  tasks: readonly Call[],
  started: readonly RunNode[],
): Item[] {
  const items = callItems(run, parent, bodyName, tasks, started);
  const ids = new Map(items.map(({ call, id }) => [call?.name, id]));
  const linked = items.map((item) => ({
    ...item,
    after: dependencyNames(parent, item).flatMap((name) => ids.get(name) ?? []),
  }));
  return withHooks(run, linked, started);
}

function callItems(
  run: Run,
  parent: Item,
  prefix: string,
  calls: readonly Call[],
  started: readonly RunNode[],
): Item[] {
  const byName = new Map(started.map((node) => [node.name, node]));
  const declared = new Set(calls.map(({ name }) => name));
  // A set's member, or a step of a run that Argo drives, may be declared with a tag in its name.
  const undeclared = started.filter(
    ({ role, name }) => role === 'child' && !declared.has(name.slice(prefix.length + 1)),
  );
  return calls.map((written) => {
    const ran = written.name.includes('{{') ? undeclared.shift() : undefined;
    const call = ran ? { ...written, name: ran.name.slice(prefix.length + 1) } : written;
    const name = `${prefix}.${call.name}`;
    return itemAt(run, { name, label: call.name, parent, call, invocation: call, node: byName.get(name) });
  });
}

function dependencyNames({ template = {} }: Item, { call }: Item): readonly string[] {
  if (!call?.depends) return call?.dependencies ?? [];
  try {
    return dependsOf(call, (name) => callNamed(template, name)).names;
  } catch {
    // The spec is being typed, or the run has ended in Error over it: either way the error is reported elsewhere.
    return [];
  }
}

/** Nodes whose template cannot be found, as when Argo's controller did not store it. */
function undeclaredItems(run: Run, parent: Item, started: readonly RunNode[]): Item[] {
  let groupBefore: readonly NodeId[] = [];
  return started.flatMap((child) => {
    const nodes = child.type === 'StepGroup' ? run.nodes.children(child.id) : [child];
    const items = nodes.map((node) => startedItem(run, parent, node, node.after ?? groupBefore));
    if (child.type === 'StepGroup') groupBefore = nodes.map(({ id }) => id);
    return items;
  });
}

function withHooks(run: Run, items: readonly Item[], started: readonly RunNode[]): Item[] {
  const hookNodes = started.filter(({ role }) => role === 'hook');
  return items.flatMap((item) => {
    const handler = item.call && !isLoop(item.call) ? exitHandlerOf(item.call) : undefined;
    const own = hookNodes.filter(({ hook }) => hook?.of === item.id);
    return [item, ...hookItems(run, item, handler, own)];
  });
}

/** Only an exit handler is drawn ahead: another hook may never fire. */
function hookItems(run: Run, watched: Item, handler: Hook | undefined, started: readonly RunNode[]): Item[] {
  const { parent, id, name, label } = watched;
  const fired = started.filter(({ role }) => role === 'hook').map((node) => startedItem(run, parent, node));
  if (!handler || fired.some(({ hook }) => hook === 'exit')) return fired;
  const place = { name: `${name}.onExit`, label: `${label}.onExit`, parent, after: [id], hook: 'exit' };
  return [...fired, itemAt(run, { ...place, invocation: handler })];
}

function exitHandlerOf({ onExit, hooks }: Pick<Call, 'onExit' | 'hooks'>): Hook | undefined {
  return onExit ? { template: onExit } : hooks?.exit;
}
