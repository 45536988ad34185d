// A node's variables follow from its place in the tree, so any node can be evaluated without visiting those above it.

import { FRESH } from '@/lib/base/spread';
import { layered, type Scope, scopeOf } from '@/lib/language/scope';
import { substituteDeep } from '@/lib/language/tags';
import { isBoundary, type RunNode } from '@/lib/model/node';
import { type Call, callsOf, type Template } from '@/lib/model/template';
import { callNamed } from '@/lib/model/templates';
import type { NodeTree } from '@/lib/model/tree';
import { attemptOf } from '../attempt';
import { callFor, templateFor } from '../templates';
import { globalScope, type Reader } from './globals';
import { expandItems, itemScope } from './items';
import { argumentScope, scopeUnder, type Values } from './lazy';
import { attemptAt, resultScope } from './results';
import { UnfilledTags } from './unfilled';

export function callsRoot(boundary: Pick<RunNode, 'type'>): 'steps' | 'tasks' {
  return boundary.type === 'DAG' ? 'tasks' : 'steps';
}

export function lastRetryValues(attempt: RunNode | undefined): Values {
  const durationMs = attempt ? (attempt.finishedMs ?? attempt.startedMs) - attempt.startedMs : 0;
  return {
    'lastRetry.exitCode': attempt ? (attempt.outputs?.exitCode ?? '-1') : '0',
    'lastRetry.status': attempt?.phase ?? '',
    'lastRetry.duration': String(Math.floor(durationMs / 1000)),
    'lastRetry.message': attempt?.message ?? '',
  };
}

/** What a node knows of itself before it has inputs. */
export function identityScope({ run }: Reader, node: RunNode): Scope {
  const retry = node.role === 'attempt' ? run.nodes.get(node.parentId) : undefined;
  // As in Argo, every attempt has the name of its Retry node here.
  const values: Values = { 'node.name': (retry ?? node).name };
  if (node.type === 'Pod') values['pod.name'] = attemptOf(run, node).podName;
  const boundary = run.nodes.get(node.boundaryId);
  if (boundary && node.call) {
    const { name, parentId } = retry ?? node;
    const parent = run.nodes.get(parentId);
    // A loop's item is named as in `build(0:linux)`.
    const item = parent?.type === 'TaskGroup' ? name.slice(parent.name.length) : '';
    values[`${callsRoot(boundary)}.name`] = node.call + item;
  } else {
    // To Argo, the entrypoint and a hook are steps without a name.
    values['steps.name'] = '';
  }
  if (!retry) return scopeOf(values);
  return scopeOf({
    ...FRESH,
    ...values,
    retries: String(node.index),
    ...lastRetryValues(attemptAt(run.nodes, retry, node.index - 1)),
  });
}

/** In a step `inputs.artifacts.<name>` is not a location but has a path, and so has each output. */
function pathScope({ inputs, outputs }: Template, fill: (text: string) => string): Scope {
  const paths = new Map<string, string | undefined>([
    ...(inputs?.artifacts ?? []).map(({ name, path }) => [`inputs.artifacts.${name}.path`, path] as const),
    ...(outputs?.artifacts ?? []).map(({ name, path }) => [`outputs.artifacts.${name}.path`, path] as const),
    ...(outputs?.parameters ?? []).map(
      ({ name, valueFrom }) => [`outputs.parameters.${name}.path`, valueFrom?.path] as const,
    ),
  ]);
  return {
    value(name) {
      const path = paths.get(name);
      return path === undefined ? undefined : fill(path);
    },
    names: (prefix) => [...paths].flatMap(([name, path]) => (path && name.startsWith(`${prefix}.`) ? name : [])),
  };
}

export function inputScope({ inputs }: Pick<RunNode, 'inputs'>): Scope {
  return scopeUnder('inputs', () => {
    const json = JSON.stringify(inputs?.parameters ?? []);
    return layered(argumentScope('inputs', inputs), scopeOf({ 'inputs.parameters': json }));
  });
}

/** What a template sees beyond itself: the globals, or if it is inline, all that its call sees. */
export function outerScope(reader: Reader, node: RunNode): Scope {
  return node.templateName || node.templateRef ? globalScope(reader) : scopeAround(reader, node);
}

/** The variables of the template that a node runs. */
export function templateScope(reader: Reader, node: RunNode): Scope {
  const scope = layered(inputScope(node), identityScope(reader, node), outerScope(reader, node));
  if (node.type !== 'Pod') return scope;
  const fill = (text: string): string =>
    substituteDeep(text, scope, { ...reader.timeAndRandom(node.name), onUnfilled: () => {} });
  return layered(pathScope(templateFor(reader.run, node).template, fill), scope);
}

const groupIndexes = new WeakMap<object, Map<string, number>>();

function groupIndexOf(steps: NonNullable<Template['steps']>, name: string): number | undefined {
  const index =
    groupIndexes.get(steps) ?? new Map(steps.flatMap((group, i) => group.map((step) => [step.name, i] as const)));
  groupIndexes.set(steps, index);
  return index.get(name);
}

function nodeOfCall(nodes: NodeTree, boundary: RunNode, { steps }: Template, name: string): RunNode | undefined {
  return nodes.named(steps ? `${boundary.name}[${groupIndexOf(steps, name)}].${name}` : `${boundary.name}.${name}`);
}

function resultsScope({ run }: Reader, boundary: RunNode): Scope {
  const root = callsRoot(boundary);
  const { template } = templateFor(run, boundary);
  const scopeOfCall = (call: Call | undefined): Scope | undefined => {
    const node = call && nodeOfCall(run.nodes, boundary, template, call.name);
    return node && resultScope(run, `${root}.${call.name}`, call, node);
  };
  const scopeOfName = (name: string): Scope | undefined => {
    const [first, callName = ''] = name.split('.', 2);
    return first === root ? scopeOfCall(callNamed(template, callName)) : undefined;
  };
  return {
    value: (name) => scopeOfName(name)?.value(name),
    names: (prefix) =>
      prefix === root
        ? callsOf(template).flatMap((call) => scopeOfCall(call)?.names(prefix) ?? [])
        : (scopeOfName(prefix)?.names(prefix) ?? []),
  };
}

/** The variables of the steps or tasks inside a Steps or DAG node. */
export function bodyScope(reader: Reader, boundary: RunNode): Scope {
  return layered(resultsScope(reader, boundary), templateScope(reader, boundary));
}

export function itemsOf(reader: Reader, loop: RunNode): readonly string[] {
  return loop.items ?? expandItems(reader, callFor(reader.run, loop), scopeAround(reader, loop));
}

/** The variables at the place where a node was called: those of the template around it, and its loop item. */
export function scopeAround(reader: Reader, node: RunNode): Scope {
  const { nodes } = reader.run;
  const boundary = nodes.get(node.boundaryId);
  if (!boundary || !isBoundary(boundary)) return globalScope(reader);
  const called = (node.role === 'attempt' && nodes.get(node.parentId)) || node;
  const parent = nodes.get(called.parentId);
  const body = bodyScope(reader, boundary);
  if (parent?.type !== 'TaskGroup') return body;
  return layered(
    scopeUnder('item', () => itemScope(itemsOf(reader, parent)[called.index] ?? 'null')),
    body,
  );
}

/** Fills in the tags of a part of the template that a node runs. Those that cannot be resolved stay as text. */
export function fillFor<T>(reader: Reader, node: RunNode, value: T, { onUnfilled } = new UnfilledTags()): T {
  const isPlain = typeof value === 'string' ? !value.includes('{{') : typeof value !== 'object';
  if (isPlain) return value;
  return substituteDeep(value, templateScope(reader, node), {
    ...FRESH,
    ...reader.timeAndRandom(node.name),
    onUnfilled,
  });
}
