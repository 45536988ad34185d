import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Source } from '@/controller/workflow-tests/play/subject';
import { type Manifests, readManifests } from '@/lib/language/manifests';
import { isError, isKnownKind } from '@/lib/language/validate';
import { foreignKindOf, SKIPPED } from '@/lib/language/validate/foreign';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { isWorkflowTest, TEST_KIND } from '@/lib/model/workflow-test';
import { harmless } from './terminal';

export interface Input extends Manifests {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly foundInFolder: boolean;
}

export interface InputOptions {
  /** Keep WorkflowTests, which are otherwise passed over. */
  readonly tests?: boolean;
  /** Told of what is skipped, in place of standard error. */
  readonly onSkip?: (line: string) => void;
}

const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;
const SKIPPED_FOLDER = /^\.|^node_modules$/;

function nameOf(path: string): string {
  return path === '-' ? '<stdin>' : path;
}

function skip(name: string, reason: string, { onSkip = console.error }: InputOptions): void {
  onSkip(harmless(`${name}: skipped ${reason}`));
}

async function filesIn(folder: string, options: InputOptions): Promise<string[]> {
  const isChart = existsSync(join(folder, 'Chart.yaml'));
  const found: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) found.push(...(MANIFEST_FILE.test(entry.name) ? [path] : []));
    else if (isChart && entry.name === 'templates')
      skip(path, 'the templates of a Helm chart; pass the output of `helm template` instead', options);
    else if (!SKIPPED_FOLDER.test(entry.name)) found.push(...(await filesIn(path, options)));
  }
  return found.sort();
}

export async function readBytes(path: string): Promise<Uint8Array<ArrayBuffer>> {
  try {
    return new Uint8Array(path === '-' ? await buffer(process.stdin) : await readFile(path));
  } catch (error) {
    throw new HeadwayError('Invalid', `cannot read ${path}: ${messageOf(error).replace(/^E[A-Z]+: |,.*$/g, '')}`);
  }
}

/** A Helm chart has an `apiVersion` too, and other files may have a `kind`. */
function isManifest(value: unknown): boolean {
  return (
    isRecord(value) &&
    (value.kind === undefined
      ? /argoproj|headway\.dev/.test(String(value.apiVersion))
      : value.apiVersion !== undefined || isKnownKind(value.kind))
  );
}

/** Without its NULs, UTF-16 shows its ASCII words too. */
function mentions(bytes: Uint8Array, word: string): boolean {
  return new TextDecoder().decode(bytes).replaceAll('\0', '').includes(word);
}

export function mentionsTest(bytes: Uint8Array): boolean {
  return mentions(bytes, TEST_KIND);
}

/** Nothing for a file in a folder that holds no manifest of ours. */
async function readInput(path: string, foundInFolder: boolean, options: InputOptions): Promise<Input | undefined> {
  const name = nameOf(path);
  const bytes = await readBytes(path);
  const { documents: all, faults } = readManifests(bytes);
  const foreign = all.flatMap(({ value }) => foreignKindOf(value) ?? []);
  if (foreign.length > 0) skip(name, `${[...new Set(foreign)].join(', ')}, ${SKIPPED}`, options);
  const documents = all
    .filter(({ value }) => !foreignKindOf(value) && (!foundInFolder || isManifest(value)))
    .filter(({ value }) => options.tests || !isWorkflowTest(value));
  // A file that cannot be parsed is ours to complain of only if it names Argo, or a test where tests are wanted.
  const isBroken = faults.some(isError) && (mentions(bytes, 'argoproj.io') || (options.tests && mentionsTest(bytes)));
  if (documents.length === 0 && !isBroken && (foundInFolder || faults.length === 0)) return undefined;
  return { name, bytes, foundInFolder, documents, faults };
}

/** Files, the manifests in folders, or with `-` standard input. Other programs' objects are skipped with a line. */
export async function findInputs(paths: readonly string[], options: InputOptions = {}): Promise<Input[]> {
  const files = new Map<string, [path: string, foundInFolder: boolean]>();
  for (const path of paths) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
    for (const each of isFolder ? await filesIn(path, options) : [path]) {
      if (!isFolder || !files.has(resolve(each))) files.set(resolve(each), [each, isFolder]);
    }
  }
  const inputs: Input[] = [];
  for (const file of files.values()) inputs.push(...[(await readInput(...file, options)) ?? []].flat());
  return inputs;
}

/** As `findInputs`, but there must be one. */
export async function readInputs(paths: readonly string[], options?: InputOptions): Promise<Input[]> {
  const inputs = await findInputs(paths, options);
  if (inputs.length === 0) throw new HeadwayError('Invalid', `found no manifest in ${paths.map(nameOf).join(', ')}`);
  return inputs;
}

export function sourcesOf({ name: file, foundInFolder, documents }: Input): Source[] {
  return documents.map((document) => ({ ...document, file, foundInFolder }));
}
