// What a step or task shows to those that follow it: `steps.<name>.*` or `tasks.<name>.*`.

import { layered, type Scope, scopeOf } from '@/lib/language/scope';
import { isRecord } from '@/lib/model/json';
import { stringifyJson } from '@/lib/model/json-text';
import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { type Call, isLoop, type Outputs, parameterText } from '@/lib/model/template';
import { templateOf } from '@/lib/model/templates';
import { toTimestamp } from '@/lib/model/time';
import type { NodeTree } from '@/lib/model/tree';
import { parseVerbatim, sortedJson } from './json-text';
import { argumentScope, lazyScope, type Values } from './lazy';
import { readResult } from './truncated-result';

export function attemptAt(nodes: NodeTree, retry: RunNode, index: number): RunNode | undefined {
  return nodes.named(`${retry.name}(${index})`);
}

export function lastAttempt(nodes: NodeTree, retry: RunNode): RunNode | undefined {
  return attemptAt(nodes, retry, nodes.tally(retry.id).children.all - 1);
}

function declaredOutputs(run: Run, node: RunNode): Outputs {
  return templateOf(run, run.nodes, node)?.template.outputs ?? {};
}

/** An output that an ended step did not give is its declared default, or else absent. */
function fallbacks(run: Run, prefix: string, node: RunNode): Scope {
  if (!hasEnded(node.phase)) return scopeOf({});
  const { parameters = [], artifacts = [] } = declaredOutputs(run, node);
  const values: Values = { [`${prefix}.outputs.result`]: null, [`${prefix}.exitCode`]: null };
  for (const { name, valueFrom } of parameters) {
    values[`${prefix}.outputs.parameters.${name}`] =
      valueFrom?.default == null ? null : parameterText(valueFrom.default);
  }
  for (const { name } of artifacts) values[`${prefix}.outputs.artifacts.${name}`] = null;
  return scopeOf(values);
}

/** Values that are all JSON maps or lists are gathered as such; any others as strings. */
function gatheredValues(texts: readonly string[]): string {
  const parsed = texts.map(parseVerbatim);
  const structured = parsed.every((value) => Array.isArray(value) || isRecord(value));
  return structured ? `[${parsed.map((each) => sortedJson(each)).join(',')}]` : JSON.stringify(texts);
}

/** In index order, from the items that succeeded. */
function gathered(run: Run, prefix: string, loop: RunNode): Scope {
  const outputs = run.nodes
    .children(loop.id)
    .flatMap((item) => (item.role === 'child' && item.phase === 'Succeeded' && item.outputs ? item.outputs : []));
  const parameterMaps = outputs
    .flatMap(({ parameters }) => (parameters?.length ? [parameters] : []))
    .map((parameters) => Object.fromEntries(parameters.map(({ name, value }) => [name, parameterText(value ?? '')])));
  const names = new Set([
    ...(declaredOutputs(run, loop).parameters ?? []).map(({ name }) => name),
    ...parameterMaps.flatMap((each) => Object.keys(each)),
  ]);
  const byName = [...names].map((name): [string, () => string] => [
    `${prefix}.outputs.parameters.${name}`,
    () => gatheredValues(parameterMaps.flatMap((each) => each[name] ?? [])),
  ]);
  const results = (): string =>
    stringifyJson(
      outputs
        .flatMap((each) => readResult(`${prefix}.outputs.result`, each) ?? [])
        .map((text) => parseVerbatim(text) ?? text),
    );
  return lazyScope({
    [`${prefix}.outputs.result`]: results,
    [`${prefix}.outputs.parameters`]: () => `[${parameterMaps.map((each) => sortedJson(each)).join(',')}]`,
    ...Object.fromEntries(byName),
  });
}

/** A finished loop's tally no longer changes, so it is gathered once however many items of the next loop read it. */
const gatheredByTally = new WeakMap<object, Scope>();

function gatheredOnce(run: Run, prefix: string, loop: RunNode): Scope {
  const tally = run.nodes.tally(loop.id);
  if (tally.children.all === 0) return gathered(run, prefix, loop);
  const scope = gatheredByTally.get(tally) ?? gathered(run, prefix, loop);
  gatheredByTally.set(tally, scope);
  return scope;
}

export function resultScope(run: Run, prefix: string, call: Call, node: RunNode): Scope {
  // A retried step shows exactly one result: its last attempt's.
  const shown = (node.type === 'Retry' && lastAttempt(run.nodes, node)) || node;
  const own = scopeOf({
    [`${prefix}.id`]: shown.id,
    [`${prefix}.status`]: node.phase,
    [`${prefix}.ip`]: shown.step?.ip,
    [`${prefix}.hostNodeName`]: shown.step?.host,
    [`${prefix}.startedAt`]: toTimestamp(shown.startedMs),
    [`${prefix}.finishedAt`]: shown.finishedMs === undefined ? undefined : toTimestamp(shown.finishedMs),
    [`${prefix}.exitCode`]: shown.outputs?.exitCode,
  });
  const resultName = `${prefix}.outputs.result`;
  const result = lazyScope({ [resultName]: () => readResult(resultName, shown.outputs) });
  const isWholeLoop = isLoop(call) && run.nodes.get(node.parentId)?.type !== 'TaskGroup' && node.phase !== 'Omitted';
  const outputs = isWholeLoop ? gatheredOnce(run, prefix, node) : argumentScope(`${prefix}.outputs`, shown.outputs);
  return layered(own, result, outputs, fallbacks(run, prefix, node));
}
