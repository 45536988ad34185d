import { existsSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { type Manifests, readManifests } from '@/lib/language/manifests';
import { isError, isKnownKind } from '@/lib/language/validate';
import { foreignKindOf, SKIPPED } from '@/lib/language/validate/foreign';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { harmless } from './terminal';

export interface Input extends Manifests {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly foundInFolder: boolean;
}

const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;
const SKIPPED_FOLDER = /^\.|^node_modules$/;

function nameOf(path: string): string {
  return path === '-' ? '<stdin>' : path;
}

function skip(name: string, reason: string): void {
  console.error(harmless(`${name}: skipped ${reason}`));
}

async function filesIn(folder: string): Promise<string[]> {
  const isChart = existsSync(join(folder, 'Chart.yaml'));
  const found: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) found.push(...(MANIFEST_FILE.test(entry.name) ? [path] : []));
    else if (isChart && entry.name === 'templates')
      skip(path, 'the templates of a Helm chart; pass the output of `helm template` instead');
    else if (!SKIPPED_FOLDER.test(entry.name)) found.push(...(await filesIn(path)));
  }
  return found.sort();
}

async function readBytes(path: string): Promise<Uint8Array<ArrayBuffer>> {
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
      ? String(value.apiVersion).includes('argoproj')
      : value.apiVersion !== undefined || isKnownKind(value.kind))
  );
}

/** Nothing for a file in a folder that holds no manifest of ours. */
async function readInput(path: string, foundInFolder: boolean): Promise<Input | undefined> {
  const name = nameOf(path);
  const bytes = await readBytes(path);
  const { documents: all, faults } = readManifests(bytes);
  const foreign = all.flatMap(({ value }) => foreignKindOf(value) ?? []);
  if (foreign.length > 0) skip(name, `${[...new Set(foreign)].join(', ')}, ${SKIPPED}`);
  const documents = all.filter(({ value }) => !foreignKindOf(value) && (!foundInFolder || isManifest(value)));
  // A file that cannot be parsed is ours to complain of only if it names Argo.
  const isBroken = faults.some(isError) && new TextDecoder().decode(bytes).includes('argoproj.io');
  if (documents.length === 0 && !isBroken && (foundInFolder || faults.length === 0)) return undefined;
  return { name, bytes, foundInFolder, documents, faults };
}

/** Files, the manifests in folders, or with `-` standard input. Other programs' objects are skipped with a line. */
export async function readInputs(paths: readonly string[]): Promise<Input[]> {
  const files = new Map<string, [path: string, foundInFolder: boolean]>();
  for (const path of paths) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
    for (const each of isFolder ? await filesIn(path) : [path]) {
      if (!isFolder || !files.has(resolve(each))) files.set(resolve(each), [each, isFolder]);
    }
  }
  const inputs: Input[] = [];
  for (const file of files.values()) inputs.push(...[(await readInput(...file)) ?? []].flat());
  if (inputs.length === 0) throw new HeadwayError('Invalid', `found no manifest in ${paths.map(nameOf).join(', ')}`);
  return inputs;
}
