import { HeadwayError } from './errors';
import type { StringMap } from './objects';

/** `a=b` is `in` with one value, and `a!=b` is `notin` with one. */
export type Requirement =
  | { readonly key: string; readonly operator: 'in' | 'notin'; readonly values: readonly string[] }
  | { readonly key: string; readonly operator: 'exists' | 'absent' }
  | { readonly key: string; readonly operator: '>' | '<'; readonly bound: number };

/** A Kubernetes label selector: every requirement must hold. */
export type Selector = readonly Requirement[];

const LABEL_NAME = /^[A-Za-z0-9]([-\w.]{0,61}[A-Za-z0-9])?$/;
const DNS_SUBDOMAIN = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/;
const MAX_SUBDOMAIN_LENGTH = 253;
const INTEGER = /^\d+$/;

export function isDnsSubdomain(text: string): boolean {
  return text.length <= MAX_SUBDOMAIN_LENGTH && DNS_SUBDOMAIN.test(text);
}

export function isLabelKey(text: string): boolean {
  const slash = text.indexOf('/');
  return (slash < 0 || isDnsSubdomain(text.slice(0, slash))) && LABEL_NAME.test(text.slice(slash + 1));
}

export function isLabelValue(text: string): boolean {
  return text === '' || LABEL_NAME.test(text);
}

/** Throws Invalid, naming the part that it cannot read. An empty selector matches everything. */
export function parseSelector(text = ''): Selector {
  if (text.trim() === '') return [];
  return splitRequirements(text).map((part) => {
    const requirement = parseRequirement(part.trim());
    if (requirement && isWellFormed(requirement)) return requirement;
    throw new HeadwayError(
      'Invalid',
      `cannot read "${part.trim()}" in the label selector: write key, !key, key=value, key!=value or key in (a,b)`,
    );
  });
}

export function matchesSelector(labels: StringMap | undefined, selector: Selector): boolean {
  return selector.every((requirement) =>
    holds(requirement, labels && Object.hasOwn(labels, requirement.key) ? labels[requirement.key] : undefined),
  );
}

function holds(requirement: Requirement, value: string | undefined): boolean {
  if (value === undefined) return requirement.operator === 'absent' || requirement.operator === 'notin';
  switch (requirement.operator) {
    case 'exists':
      return true;
    case 'absent':
      return false;
    case 'in':
      return requirement.values.includes(value);
    case 'notin':
      return !requirement.values.includes(value);
    case '>':
      return INTEGER.test(value) && Number(value) > requirement.bound;
    case '<':
      return INTEGER.test(value) && Number(value) < requirement.bound;
  }
}

/** Splits at the commas that stand outside parentheses. */
function splitRequirements(text: string): string[] {
  const parts: string[] = [];
  let inside = false;
  for (const piece of text.split(',')) {
    parts.push(inside ? `${parts.pop()},${piece}` : piece);
    inside = (inside || piece.includes('(')) && !piece.includes(')');
  }
  return parts;
}

function parseRequirement(text: string): Requirement | undefined {
  if (text.startsWith('!')) return { key: text.slice(1).trim(), operator: 'absent' };
  const [, key = '', operator, rest = ''] = /^([^\s=!<>(]+)\s*(==|!=|[=<>]|in\b|notin\b)?(.*)$/s.exec(text) ?? [];
  const operand = rest.trim();
  switch (operator) {
    case undefined:
      return operand === '' ? { key, operator: 'exists' } : undefined;
    case '>':
    case '<':
      return INTEGER.test(operand) ? { key, operator, bound: Number(operand) } : undefined;
    case 'in':
    case 'notin': {
      const values = /^\((.*)\)$/s.exec(operand)?.[1]?.split(',');
      return values && { key, operator, values: values.map((value) => value.trim()) };
    }
    default:
      return { key, operator: operator === '!=' ? 'notin' : 'in', values: [operand] };
  }
}

function isWellFormed(requirement: Requirement): boolean {
  return isLabelKey(requirement.key) && (!('values' in requirement) || requirement.values.every(isLabelValue));
}
