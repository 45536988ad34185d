import { expressionReferences } from '@/lib/language/expr';
import { referencedNames } from '@/lib/language/tags';
import type { RunNode } from '@/lib/model/node';
import { type Run, specOf } from '@/lib/model/run';
import type { Template } from '@/lib/model/template';
import { templateOf } from '@/lib/model/templates';
import { callsRoot } from '../scope';
import { templateFor } from '../templates';

const EXPRESSION_FIELDS = new Set(['expression', 'fromExpression']);

/** Inside `plugin`, the fields mean whatever the plugin likes. */
function collectReferences(value: unknown, field: string, found: Set<string>, inPlugin = false): Set<string> {
  if (typeof value === 'string') {
    const isBareExpression = !inPlugin && EXPRESSION_FIELDS.has(field) && !value.includes('{{');
    for (const name of isBareExpression ? expressionReferences(value) : referencedNames(value)) found.add(name);
  } else if (typeof value === 'object' && value !== null) {
    for (const [key, each] of Object.entries(value)) collectReferences(each, key, found, inPlugin || key === 'plugin');
  }
  return found;
}

const referencesByTemplate = new WeakMap<Template, Set<string>>();

/** It cannot throw, so a report may be applied with it. */
export function isResultMeasured(run: Run, node: RunNode): boolean {
  const metrics = templateOf(run, run.nodes, node)?.template.metrics ?? specOf(run).templateDefaults?.metrics;
  return collectReferences(metrics, '', new Set()).has('outputs.result');
}

/** Whether the template around a step reads this output of it, such as `result` or `parameters.url`. */
export function isOutputRead(run: Run, node: RunNode, output: string): boolean {
  const boundary = run.nodes.get(node.boundaryId);
  if (!boundary || !node.call) return false;
  const around = templateFor(run, boundary).template;
  const references =
    referencesByTemplate.get(around) ?? collectReferences([around, specOf(run).volumes], '', new Set());
  referencesByTemplate.set(around, references);
  // A tag inside a step's name is known only as far as `steps`, which is the first of these.
  const path = [callsRoot(boundary), node.call, 'outputs', ...output.split('.')];
  return path.some((_, end) => references.has(path.slice(0, end + 1).join('.')));
}

/** A step's output is kept in the run only if somebody reads it, since it can be large. */
export function isResultRead(run: Run, node: RunNode, template: Template): boolean {
  return Boolean(template.memoize ?? template.metrics) || isOutputRead(run, node, 'result');
}
