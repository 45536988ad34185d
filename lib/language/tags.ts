// `{{name}}` and `{{=expression}}`. A text is parsed once, and what is put into it is never read as a tag again.
import { isRecord } from '../model/json';
import { cachedByText } from './cache';
import { LanguageError, UnsupportedError } from './errors';
import { type EvaluationOptions, evaluateText, expressionReferences, valueText } from './expr';
import { Budget, textSize } from './expr/budget';
import { lookUp } from './expr/variables';
import { LIMITS } from './limits';
import type { Scope } from './scope';

export interface SubstituteOptions extends EvaluationOptions {
  /** For a text that is filled in again later: a tag that cannot be resolved stays, and takes no `??` fallback. */
  lenient?: boolean;
  /** Hears of each tag that cannot be resolved, which then stays as text unless this throws. */
  onUnfilled?(tag: string, error: LanguageError): void;
}

export type Tag = { source: string } & (
  | { kind: 'variable'; name: string }
  | { kind: 'expression'; expression: string }
  /** A name that itself holds tags: `{{workflow.parameters.{{item}}}}`. */
  | { kind: 'composite'; inner: readonly Part[] }
);
type Part = string | Tag;

/** The steps of looking up one tag. */
const TAG_STEPS = 20;
const COMPOSITE_NAME = /[\w\s.-]*(?:\{\{[\w\s.-]*\}\}[\w\s.-]*){1,8}(?=\}\})/y;

/** Other tags may be meant for a Go, Jinja or Helm template inside the step, so an unknown one is no fault. */
export function isArgoVariable(name: string): boolean {
  return /^(?:item|steps|tasks|inputs|outputs|pod|workflow)\./.test(name);
}

export function isAttemptVariable(name: string): boolean {
  return name === 'retries' || name.startsWith('lastRetry.');
}

/** The tag that opens at `open`, or the text that stands before one nested in it. */
function partAt(text: string, open: number, close: number): Part {
  const body = text.slice(open + 2, close);
  const source = text.slice(open, close + 2);
  if (body.startsWith('=')) return { kind: 'expression', expression: body.slice(1), source };
  const nested = body.lastIndexOf('{{');
  if (nested < 0) return { kind: 'variable', name: body.trim(), source };
  COMPOSITE_NAME.lastIndex = open + 2;
  const name = isArgoVariable(body.trimStart()) ? COMPOSITE_NAME.exec(text)?.[0] : undefined;
  if (name === undefined) return text.slice(open, open + 2 + nested);
  return { kind: 'composite', inner: parseParts(name), source: `{{${name}}}` };
}

function parseParts(text: string): readonly Part[] {
  const parts: Part[] = [];
  let at = 0;
  for (;;) {
    const open = text.indexOf('{{', at);
    const close = open < 0 ? -1 : text.indexOf('}}', open + 2);
    if (close < 0) break;
    const part = partAt(text, open, close);
    parts.push(text.slice(at, open), part);
    at = open + (typeof part === 'string' ? part : part.source).length;
  }
  return [...parts, text.slice(at)].filter((part) => part !== '');
}

const partsOf = cachedByText(parseParts);

export function hasTags(text: string): boolean {
  return text.includes('{{');
}

function variableText(name: string, source: string, scope: Scope, options: SubstituteOptions): string {
  const value = isArgoVariable(name) ? lookUp(scope, name.split('.')) : scope.value(name);
  if (value === null && name !== 'item' && !name.startsWith('item.')) {
    throw new LanguageError(`unable to substitute {{${name}}}: its step was skipped, and the output has no default`);
  }
  if (value !== undefined) return valueText(value);
  if (isArgoVariable(name) || (options.onUnfilled && isAttemptVariable(name)))
    throw new LanguageError(`failed to resolve {{${name}}}`);
  return source;
}

function resolve(tag: Tag, scope: Scope, options: SubstituteOptions): string {
  if (tag.kind === 'expression') return evaluateText(tag.expression, scope, options);
  const name = tag.kind === 'variable' ? tag.name : fill(tag.inner, scope, options).trim();
  return variableText(name, tag.source, scope, options);
}

function tagText(tag: Tag, scope: Scope, options: SubstituteOptions): string {
  try {
    options.budget?.spend(TAG_STEPS);
    const text = resolve(tag, scope, options);
    options.budget?.spend(textSize(text.length));
    return text;
  } catch (error) {
    if (!(error instanceof LanguageError)) throw error;
    if (options.lenient) return tag.source;
    if (!options.onUnfilled || error instanceof UnsupportedError) throw error;
    options.onUnfilled(tag.source, error);
    return tag.source;
  }
}

function fill(parts: readonly Part[], scope: Scope, options: SubstituteOptions): string {
  let result = '';
  for (const part of parts) {
    result += typeof part === 'string' ? part : tagText(part, scope, options);
    if (result.length > LIMITS.textLength) {
      throw new UnsupportedError(`a text would pass the limit of ${LIMITS.textLength} characters once filled in`);
    }
  }
  return result;
}

function withBudget(options: SubstituteOptions): SubstituteOptions {
  return options.budget ? options : Object.assign({}, options, { budget: new Budget(options.meter) });
}

export function substitute(text: string, scope: Scope, options: SubstituteOptions = {}): string {
  return hasTags(text) ? fill(partsOf(text), scope, withBudget(options)) : text;
}

/** Changes every string and key of parsed data. Whatever is left as it was keeps its identity. */
export function mapTexts<T>(data: T, change: (text: string) => string): T {
  if (typeof data === 'string') return change(data) as T;
  if (Array.isArray(data)) {
    const elements = data.map((each) => mapTexts(each, change));
    return elements.every((each, index) => each === data[index]) ? data : (elements as T);
  }
  if (!isRecord(data)) return data;
  let changed = false;
  const entries = Object.entries(data).map(([key, value]) => {
    const entry = [change(key), mapTexts(value, change)];
    changed ||= entry[0] !== key || entry[1] !== value;
    return entry;
  });
  return changed ? Object.fromEntries(entries) : data;
}

/** Fills in the tags that `chosen` accepts, and leaves the others as text. */
export function substituteSome(
  text: string,
  chosen: (tag: string) => boolean,
  scope: Scope,
  options: SubstituteOptions,
): string {
  if (!hasTags(text)) return text;
  const parts = partsOf(text).map((part) => (typeof part === 'string' || chosen(part.source) ? part : part.source));
  return fill(parts, scope, withBudget(options));
}

export function substituteDeep<T>(value: T, scope: Scope, options: SubstituteOptions = {}): T {
  const shared = withBudget(options);
  return mapTexts(value, (text) => substitute(text, scope, shared));
}

export function tagsOf(text: string): Tag[] {
  return hasTags(text) ? partsOf(text).filter((part) => typeof part !== 'string') : [];
}

/** The variable's name, if the text is one simple tag and nothing else. Tags within the name are filled in from `scope`. */
export function soleReference(text: string, scope: Scope): string | undefined {
  const [tag] = tagsOf(text);
  if (tag?.source !== text.trim() || tag.kind === 'expression') return undefined;
  return tag.kind === 'variable' ? tag.name : fill(tag.inner, scope, { lenient: true }).trim();
}

function namesIn(part: Part): readonly string[] {
  if (typeof part === 'string') return [];
  if (part.kind === 'variable') return [part.name];
  if (part.kind === 'composite') {
    const [start] = part.inner;
    const knownPrefix = typeof start === 'string' ? [start.slice(0, start.lastIndexOf('.')).trim()] : [];
    return [...knownPrefix, ...part.inner.flatMap(namesIn)];
  }
  try {
    return expressionReferences(part.expression);
  } catch (error) {
    // A broken expression reads nothing; substituting it is what reports the fault.
    if (error instanceof LanguageError) return [];
    throw error;
  }
}

/** The variables that a text's tags read. Where the end of a name is computed, this gives its known start. */
export function referencedNames(text: string): string[] {
  return [...new Set(tagsOf(text).flatMap(namesIn))];
}
