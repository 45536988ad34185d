// An error is what Argo or Kubernetes would refuse, or what we cannot run. A warning is what they would let in
// and then ignore or fail on.
import { isRecord } from '../../model/json';
import type { KubeObject } from '../../model/objects';
import { LanguageError, quoted } from '../errors';
import { Budget, type Meter } from '../expr/budget';
import { type Fault, isError } from '../fault';
import { LIMITS } from '../limits';
import type { ManifestDocument, Manifests } from '../manifests';
import { excessOf } from '../size';
import { guidance } from '../suggest';
import type { ValidationContext } from './context';
import { RULES } from './kinds';
import { Place, Report } from './place';
import { templatesAmong } from './references';
import { apiVersionOf, SHAPES } from './schema/kinds';
import { PARTS } from './schema/parts';
import { conformRoot } from './shape';

export { type Fault, formatFault, formatPath, isError } from '../fault';
export { templateReferences, templatesAmong } from './references';
export type { ValidationContext };

const LARGEST_OBJECT = { values: LIMITS.objectValues, length: LIMITS.objectLength };
const TOO_MUCH_WORK = `it has too many steps, tasks, templates and tags: checking it takes more than the limit of ${LIMITS.checkWork} steps`;

export function isKnownKind(kind: unknown): kind is keyof typeof SHAPES {
  return typeof kind === 'string' && Object.hasOwn(SHAPES, kind);
}

function checkManifest(value: unknown, at: Place, context: ValidationContext): void {
  if (!isRecord(value)) return at.error('a manifest must be a map with apiVersion, kind, metadata and spec');
  const { kind, apiVersion } = value;
  if (typeof kind !== 'string') return at.error("'kind' is required, as in 'kind: Workflow'");
  if (!isKnownKind(kind))
    return at.in('kind').error(`unknown kind ${quoted(kind)}${guidance(kind, Object.keys(SHAPES))}`);
  const version = apiVersionOf(kind);
  if (apiVersion && apiVersion !== version) at.in('apiVersion').error(`the apiVersion of a ${kind} is ${version}`);
  // Field by field, so that what a controller adds to the metadata cannot take an accepted spec over a limit.
  for (const [field, part] of Object.entries(value)) {
    const excess = field === 'status' ? undefined : excessOf(part, LARGEST_OBJECT);
    if (excess) return at.in(field).error(excess);
  }
  const manifest = conformRoot(value, SHAPES[kind], at, context);
  if (manifest) RULES[kind](manifest as KubeObject, at, context);
}

function faultsFrom(check: (at: Place) => void, meter?: Meter): Fault[] {
  const report = new Report(new Budget(meter, LIMITS.checkWork));
  try {
    check(new Place(report));
  } catch (error) {
    if (!(error instanceof LanguageError && report.budget.isSpent)) throw error;
    if (!report.faults.some(isError)) report.add({ severity: 'error', path: [], message: TOO_MUCH_WORK });
  }
  return report.faults;
}

/** Every fault at once. It takes any value and never throws. */
export function validateManifest(value: unknown, context: ValidationContext): Fault[] {
  return faultsFrom((at) => checkManifest(value, at, context), context.meter);
}

/** Wrong types alone, which is what Kubernetes checks. Other kinds than ours have none. */
export function shapeFaults(value: { kind?: string; status?: unknown }): Fault[] {
  return faultsFrom((at) => {
    if (isKnownKind(value.kind)) conformRoot(value, SHAPES[value.kind], at, { tolerate: ['unknownFields'] });
  });
}

/** Unknown fields and wrong types alone, for a part of a manifest, which need not make sense by itself. */
export function partFaults(
  part: keyof typeof PARTS,
  value: unknown,
  options: Pick<ValidationContext, 'mode'>,
): Fault[] {
  return faultsFrom((at) => conformRoot(value, PARTS[part], at, options));
}

function validateDocument(document: ManifestDocument, context: ValidationContext): Fault[] {
  return validateManifest(document.value, context).map((fault) => ({
    ...fault,
    position: document.locate(fault.path, fault.excerpt),
  }));
}

export function inFileOrder(faults: readonly Fault[]): Fault[] {
  return faults.toSorted(({ position: a }, { position: b }) => (a && b ? a.line - b.line || a.column - b.column : 0));
}

/** The faults of a file that has been read, in the order of its lines. Its documents may refer to one another. */
export function checkManifests({ documents, faults }: Manifests, context: ValidationContext): Fault[] {
  const inFile = templatesAmong(documents.map(({ value }) => value));
  const joint: ValidationContext = { ...context, templates: (ref) => inFile(ref) ?? context.templates(ref) };
  return inFileOrder([...faults, ...documents.flatMap((document) => validateDocument(document, joint))]);
}
