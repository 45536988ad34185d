// Reads YAML and JSON as kubectl does, whatever editor or shell wrote the file.
import { type LoadOptions, loadAll, YAMLException } from 'js-yaml';
import { isRecord, setField } from '../model/json';
import { type Fault, isError, type Path, type Position } from './fault';
import { LIMITS } from './limits';
import { TOO_DEEP } from './size';
import { valueCounter } from './yaml/embedded';
import { decode, positionsIn } from './yaml/encoding';
import { DATA_FIELDS, Expander } from './yaml/expand';
import { likelyCause } from './yaml/hints';
import { offsetFinder } from './yaml/positions';
import { AS_KUBECTL } from './yaml/scalars';

export interface ManifestDocument {
  value: unknown;
  /** Where a path, or an excerpt of the text at that path, stands in the file. */
  readonly locate: (path: Path, excerpt?: string) => Position;
}

export interface Manifests {
  documents: ManifestDocument[];
  faults: Fault[];
}

interface Chunk {
  text: string;
  positionOf: (offset: number) => Position;
}

const OPTIONS = {
  ...AS_KUBECTL,
  maxDepth: LIMITS.nesting,
  maxTotalMergeKeys: LIMITS.fileValues,
} as LoadOptions;
const TOO_MANY_VALUES = `the file has more than ${LIMITS.fileValues} values`;
/** The parser's words for a limit, and ours. */
const PASSED_LIMITS = [
  [/maxDepth/, TOO_DEEP],
  [/maxTotalMergeKeys|^the file has/, TOO_MANY_VALUES],
] as const;
const START: Position = { line: 1, column: 1 };

/** Each document is parsed by itself, so that a broken one does not hide the faults of the others. */
function documentTexts(whole: string): string[] {
  const boundary = whole.trimStart().startsWith('{') ? /^(?=---\s)|(?<=\}\n)(?=\{)/m : /^(?=---\s)/m;
  return whole.replace(/^%YAML .*/gm, '').split(boundary, LIMITS.documents + 1);
}

function* chunksOf(texts: readonly string[]): Generator<Chunk> {
  let firstLine = 1;
  for (const text of texts) {
    const positionOf = positionsIn(text, firstLine);
    yield { text, positionOf };
    firstLine = positionOf(text.length).line;
  }
}

function syntaxFault({ reason, mark }: YAMLException, { text, positionOf }: Chunk): Fault {
  const offset = Math.min(mark?.position ?? 0, text.length);
  const fault = { path: [], position: positionOf(offset) };
  if (reason === 'duplicated mapping key') {
    return { ...fault, severity: 'warning', message: 'this key is repeated, and only its last value counts' };
  }
  const limit = PASSED_LIMITS.find(([pattern]) => pattern.test(reason));
  if (limit) return { ...fault, severity: 'error', message: limit[1] };
  const cause = likelyCause(text, offset);
  const hint = cause ? ` (see line ${positionOf(cause.offset).line}: ${cause.message})` : '';
  return { ...fault, severity: 'error', message: `invalid YAML: ${reason}${hint}` };
}

/** The strict reading comes first only to notice a repeated key, which kubectl lets pass. */
function parseChunk(chunk: Chunk, faults: Fault[], strict = true): unknown {
  try {
    const listener = valueCounter(LIMITS.fileValues, () => new YAMLException(TOO_MANY_VALUES));
    const options = { ...OPTIONS, json: !strict, listener };
    const [first, ...others] = loadAll(chunk.text, null, options).filter((each) => each != null);
    if (others.length > 0) throw new YAMLException("a document that follows '...' must start with '---'");
    return first;
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error;
    const fault = syntaxFault(error, chunk);
    if (isError(fault) || faults.length < LIMITS.faults) faults.push(fault);
    return isError(fault) ? undefined : parseChunk(chunk, faults, false);
  }
}

/** To Kubernetes, a field that is null is a field that is not there. */
export function withoutNulls<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withoutNulls) as T;
  if (!isRecord(value)) return value;
  const present: Record<string, unknown> = {};
  for (const key of Object.keys(value)) {
    const each = value[key];
    if (each != null) setField(present, key, DATA_FIELDS.has(key) ? each : withoutNulls(each));
  }
  return present as T;
}

/** A `List`, as `kubectl get -o yaml` prints one, or a bare array, stands for its items. */
function itemsOf(document: ManifestDocument): ManifestDocument[] {
  const { value } = document;
  const isList = isRecord(value) && typeof value.kind === 'string' && value.kind.endsWith('List');
  const items = isList ? (value.items ?? []) : value;
  if (!Array.isArray(items)) return [document];
  return items.flatMap((item, index) =>
    itemsOf({
      value: item,
      locate: (path, excerpt) => document.locate([...(isList ? ['items'] : []), index, ...path], excerpt),
    }),
  );
}

function hasMoreLines(text: string, most: number): boolean {
  let lines = 0;
  for (let at = text.indexOf('\n'); at >= 0 && lines <= most; at = text.indexOf('\n', at + 1)) lines += 1;
  return lines > most;
}

function refusal(message: string, position: Position): Manifests {
  return { documents: [], faults: [{ severity: 'error', message, path: [], position }] };
}

/** Files that share an `expander` share its limits. */
export function readManifests(
  input: string | Uint8Array,
  { splitLists = true, expander = new Expander() } = {},
): Manifests {
  if (input.length > LIMITS.fileLength) {
    return refusal(`the file is larger than the limit of ${LIMITS.fileLength / 1e6} MB`, START);
  }
  const text = decode(input);
  if (typeof text !== 'string') return refusal('this is not UTF-8 or UTF-16 text; save the file as UTF-8', text);
  if (hasMoreLines(text, LIMITS.lines)) return refusal(`the file has more than ${LIMITS.lines} lines`, START);
  const texts = documentTexts(text);
  if (texts.length > LIMITS.documents) return refusal(`the file has more than ${LIMITS.documents} documents`, START);
  const documents: ManifestDocument[] = [];
  const faults: Fault[] = [];
  for (const chunk of chunksOf(texts)) {
    if (faults.length > LIMITS.faults) break;
    const parsed = parseChunk(chunk, faults);
    if (parsed === undefined) continue;
    const offsetOf = offsetFinder(chunk.text, OPTIONS);
    const locate = (path: Path, excerpt?: string): Position => chunk.positionOf(offsetOf(path, excerpt));
    const expanded = expander.expand(parsed);
    faults.push(...expanded.faults.map((fault) => ({ ...fault, position: locate(fault.path) })));
    if (expanded.value === undefined) break;
    documents.push({ value: withoutNulls(expanded.value), locate });
  }
  return { documents: splitLists ? documents.flatMap(itemsOf) : documents, faults };
}
