// Argo's list parameters, in the terms of our stores.
import { HeadwayError } from '@/lib/model/errors';
import { runMatcher } from '@/lib/model/run-filter';
import type { RunFilter } from '@/lib/model/run-query';
import type { RunSummary } from '@/lib/model/summary';

/** A request's query string, under Argo's names. */
export type Query = Readonly<Partial<Record<string, string>>>;

export interface ArgoList<T> {
  readonly metadata: { readonly continue?: string; readonly resourceVersion?: string };
  readonly items: readonly T[];
}

export interface FieldTest {
  readonly field: string;
  readonly operator: string;
  readonly value: string;
}

export function fieldTests(query: Query): FieldTest[] {
  const parts = (query['listOptions.fieldSelector'] ?? '').split(',').filter(Boolean);
  return parts.map((part) => {
    const [, field, operator, value = ''] = /^([\w.]+)(==|!=|[=<>])(.*)$/s.exec(part.trim()) ?? [];
    if (!field || !operator) throw new HeadwayError('Invalid', `cannot read "${part}" in the field selector`);
    return { field, operator: operator === '==' ? '=' : operator, value };
  });
}

/** The two fields that Kubernetes can select for any kind. */
export function keyTest({ field, operator, value }: FieldTest): (key: { name: string; namespace: string }) => boolean {
  const part = field === 'metadata.name' ? 'name' : field === 'metadata.namespace' ? 'namespace' : undefined;
  if (part && (operator === '=' || operator === '!=')) return (key) => (key[part] === value) === (operator === '=');
  throw new HeadwayError('Invalid', `the field selector "${field}${operator}" is not supported`);
}

/** `undefined` means no limit, which a client may also write as zero. */
export function wholeNumber(query: Query, name: string): number | undefined {
  const text = query[name];
  if (!text) return undefined;
  if (!/^\d{1,15}$/.test(text)) throw new HeadwayError('Invalid', `${name} must be a whole number, not "${text}"`);
  return Number(text);
}

export function timeMs(name: string, text: string | undefined): number | undefined {
  if (!text) return undefined;
  const ms = Date.parse(text);
  if (Number.isNaN(ms)) throw new HeadwayError('Invalid', `${name} must be an RFC 3339 time, not "${text}"`);
  return ms;
}

export interface RunSelection {
  /** The part that a store can evaluate. */
  readonly filter: RunFilter;
  /** The whole selection. */
  readonly matches: (run: RunSummary) => boolean;
}

export function runSelection(namespace: string, query: Query): RunSelection {
  const tests = fieldTests(query);
  const equalTo = (field: string): FieldTest | undefined =>
    tests.find((test) => test.field === field && test.operator === '=');
  const named = equalTo('metadata.name');
  const byName = nameSelection(
    named?.value ?? (query.nameFilter === 'Exact' ? query.namePrefix : undefined),
    query.nameFilter,
  );
  const only = namespace || equalTo('metadata.namespace')?.value;
  const filter: RunFilter = {
    namespaces: only ? [only] : undefined,
    namePrefix: query.namePrefix,
    labelSelector: query['listOptions.labelSelector'],
    createdAfterMs: timeMs('createdAfter', query.createdAfter),
    finishedBeforeMs: timeMs('finishedBefore', query.finishedBefore),
    ...byName.filter,
  };
  const checks = [runMatcher(filter), byName.matches, ...tests.filter((test) => test !== named).map(runTest)];
  return { filter, matches: (run) => checks.every((check) => check(run)) };
}

function nameSelection(name: string | undefined, how: string | undefined): RunSelection {
  if (name === undefined) return { filter: {}, matches: () => true };
  if (how === 'Contains') return { filter: { text: name }, matches: (run) => run.name.includes(name) };
  if (how === 'NotEquals') return { filter: {}, matches: (run) => run.name !== name };
  return { filter: how === 'Prefix' ? { namePrefix: name } : { name }, matches: () => true };
}

function runTest(test: FieldTest): (run: RunSummary) => boolean {
  const { field, operator, value } = test;
  if (field === 'ext.showRemainingItemCount') return () => true;
  if (field !== 'spec.startedAt' || (operator !== '<' && operator !== '>')) return keyTest(test);
  const boundMs = timeMs(field, value) ?? 0;
  return ({ startedMs }) => startedMs !== undefined && (operator === '<' ? startedMs <= boundMs : startedMs >= boundMs);
}
