// The expr language (expr-lang.org) as Argo sets it up, for `{{=...}}`, hooks, retries, outputs and events.
import type { Json } from '../../model/json';
import { explained, LanguageError, quoted } from '../errors';
import type { Scope } from '../scope';
import { type EvaluationOptions, evaluateSource } from './evaluator';
import { fromData, render, toData } from './json';
import { functionNamed } from './library';
import { PREDICATE_FUNCTIONS } from './library/predicates';
import { parse } from './parser';
import { nodesOf, staticPath } from './tree';
import { typeName, type Value } from './value';

export type { EvaluationOptions };

function evaluateAs<T>(source: string, scope: Scope, options: EvaluationOptions, convert: (value: Value) => T): T {
  return explained(
    () => `failed to evaluate expression ${quoted(source.trim())}`,
    () => convert(evaluateSource(source, scope, options)),
  );
}

export function evaluate(source: string, scope: Scope, options: EvaluationOptions = {}): Json {
  return evaluateAs(source, scope, options, toData);
}

export function evaluateCondition(source: string, scope: Scope, options: EvaluationOptions = {}): boolean {
  return evaluateAs(source, scope, options, (value) => {
    if (typeof value === 'boolean') return value;
    throw new LanguageError(`it must give true or false, not ${typeName(value)}`);
  });
}

/** What an expression tag becomes. */
export function evaluateText(source: string, scope: Scope, options: EvaluationOptions = {}): string {
  return evaluateAs(source, scope, options, (value) => {
    if (value !== null) return render(value);
    throw new LanguageError(
      'it gives nil, as a missing variable or the output of a skipped step does; add a ?? fallback',
    );
  });
}

/** The dotted names that an expression reads, each as far as it is written out. */
export function expressionReferences(source: string): string[] {
  const tree = explained(
    () => `invalid expression ${quoted(source.trim())}`,
    () => parse(source),
  );
  const paths = nodesOf(tree).flatMap((node) => (node.kind === 'variable' ? [staticPath(node.root, node.links)] : []));
  return [...new Set(paths.map((path) => path.replace(/^\$env\./, '')))];
}

/** As `expressionReferences`, but it also refuses a call of a function that does not exist. */
export function checkExpression(source: string): string[] {
  const references = expressionReferences(source);
  for (const node of nodesOf(parse(source))) {
    if (node.kind === 'call' && !PREDICATE_FUNCTIONS.has(node.name)) functionNamed(node.name);
  }
  return references;
}

/** Text as it is; anything else as Go writes JSON, with sorted keys. */
export function valueText(value: Json): string {
  return render(fromData(value));
}
