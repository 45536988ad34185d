// Lays a run's nodes over what its templates declare, so that steps are there to see before they start.
import { dependsOf } from '../language/depends';
import { sameData } from '../model/json';
import { nodeIdOf } from '../model/names';
import { type NodeId, type RunNode, TOP } from '../model/node';
import { type Run, specOf } from '../model/run';
import { type Call, type Hook, type Invocation, isLoop, type Template } from '../model/template';
import { callNamed, localScope, resolveTemplate, templateOf } from '../model/templates';
import { attemptsOf, bodyOf } from './attempts';
import { censusOf } from './census';
import { plural } from './format';
import { type Item, LOOP_FOLD_SIZE } from './item';

/** Where an item stands, and what its node will be called. */
interface Place {
  readonly name: string;
  readonly label: string;
  readonly parent?: Item;
  readonly after?: readonly NodeId[];
  readonly invocation?: Invocation;
  readonly call?: Call;
  readonly hook?: string;
  readonly node?: RunNode;
}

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
  const { steps, dag, containerSet } = parent.template ?? {};
  const bodyName = body?.name ?? parent.name;
  if (steps) return stepItems(run, parent, bodyName, steps, started);
  const members = containerSet?.containers.map(({ name, dependencies }) => ({ name, dependencies }));
  const tasks = dag?.tasks ?? members;
  return tasks ? taskItems(run, parent, bodyName, tasks, started) : undeclaredItems(run, parent, started);
}

function itemAt(run: Run, { name, label, parent, after = [], invocation, call, hook, node }: Place): Item {
  const resolved =
    (node && templateOf(run, run.nodes, node)) ??
    (invocation && resolveTemplate(run, parent?.scope ?? localScope(run), invocation));
  const named = node?.templateName || node?.templateRef ? { template: node.templateName, templateRef: node.templateRef } : invocation;
  const loops = node ? node.type === 'TaskGroup' : call !== undefined && isLoop(call) && parent?.kind !== 'loop';
  return {
    id: node?.id ?? nodeIdOf(run.metadata.name, name),
    name: node?.name ?? name,
    label: node?.displayName ?? label,
    kind: loops ? 'loop' : holdsOthers(run, resolved?.template, node) ? 'template' : 'step',
    node,
    parent,
    after,
    call,
    hook,
    template: resolved?.template,
    templateName: named?.templateRef?.template ?? named?.template,
    scope: resolved?.scope,
    size: loops ? (node?.declared ?? (call && writtenSize(call))) : undefined,
    attempts: node?.type === 'Retry' ? run.nodes.tally(node.id).children.all : undefined,
  };
}

function holdsOthers({ nodes }: Run, template: Template | undefined, node: RunNode | undefined): boolean {
  if (template) return Boolean(template.steps ?? template.dag ?? template.containerSet);
  return node !== undefined && nodes.tally(bodyOf(nodes, node).id).children.all > 0;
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
  return calls.map((call) => {
    const name = `${prefix}.${call.name}`;
    return itemAt(run, { name, label: call.name, parent, call, invocation: call, node: byName.get(name) });
  });
}

function dependencyNames({ template = {} }: Item, { call }: Item): readonly string[] {
  if (!call?.depends) return call?.dependencies ?? [];
  try {
    return dependsOf(call, (name) => callNamed(template, name)).names;
  } catch {
    // The spec is being typed, or the run has ended in Error over it: either way the fault is told elsewhere.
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

function startedItem(run: Run, parent: Item | undefined, node: RunNode, after: readonly NodeId[] = []): Item {
  const place = { name: node.name, label: node.displayName, parent, node, hook: node.hook?.name };
  return itemAt(run, {
    ...place,
    call: node.hook ? undefined : parent?.kind === 'loop' ? parent.call : undefined,
    after: node.hook ? [node.hook.of] : after,
  });
}

function loopItems(run: Run, loop: Item): Item[] {
  const nodes = loop.node ? censusOf(run.nodes).children(loop.node.id) : [];
  let like: Item | undefined;
  const started = nodes.map((node) => {
    // Thousands of plain steps of one template differ only in their nodes.
    if (like?.node && isPlainStep(node) && isSameTemplate(node, like.node)) {
      return { ...like, id: node.id, name: node.name, label: node.displayName, node };
    }
    const item = startedItem(run, loop, node);
    if (isPlainStep(node) && item.kind === 'step') like = item;
    return item;
  });
  const taken = new Set(nodes.map(({ index }) => index));
  const { size = 0, call } = loop;
  if (size <= taken.size) return started;
  if (size > LOOP_FOLD_SIZE) {
    const left = size - taken.size;
    const rest = { id: `${loop.id}-rest`, name: `${loop.name}(…)`, label: plural(left, 'more item'), size: left };
    return [...started, { ...rest, kind: 'rest', parent: loop, after: [] }];
  }
  return Array.from({ length: size }, (_, index) => index).flatMap((index) => {
    if (taken.has(index)) return started.filter(({ node }) => node?.index === index);
    const suffix = `(${index}:${itemText(loop, index)})`;
    return itemAt(run, { name: loop.name + suffix, label: loop.label + suffix, parent: loop, call, invocation: call });
  });
}

function isPlainStep({ role, type }: RunNode): boolean {
  return role === 'child' && type !== 'Retry';
}

function isSameTemplate(a: RunNode, b: RunNode): boolean {
  return a.templateName === b.templateName && sameData(a.templateRef, b.templateRef);
}

/** As in a node's name, where the item is a plain value that is already known. */
function itemText({ node, call }: Item, index: number): string {
  const expanded = node?.items?.[index];
  const value: unknown = typeof expanded === 'string' ? JSON.parse(expanded) : call?.withItems?.[index];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : '…';
}

/** The number of items, if the spec gives it without a variable. */
function writtenSize({ withItems, withSequence }: Call): number | undefined {
  if (withItems?.length) return withItems.length;
  const { start = 0, end, count } = withSequence ?? {};
  const size = end === undefined ? Number(count) : Math.abs(Number(end) - Number(start)) + 1;
  return Number.isInteger(size) && size >= 0 ? size : undefined;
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
