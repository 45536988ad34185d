import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { type ManifestDocument, type Manifests, readManifests } from '@/lib/language/manifests';
import {
  checkManifests,
  type Fault,
  formatFault,
  formatPath,
  isError,
  isKnownKind,
  templatesAmong,
  type ValidationContext,
} from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { readInput } from './input';

interface LintFlags {
  readonly mode?: ValidationContext['mode'];
  readonly strict?: boolean;
  readonly output: 'text' | 'json';
}

interface File extends Manifests {
  readonly name: string;
  readonly foundInFolder: boolean;
}

interface Finding {
  readonly file: string;
  readonly fault: Fault;
}

const MANIFEST_FILE = /\.(?:ya?ml|json)$/i;
const SKIPPED_FOLDER = /^\.|^node_modules$/;

async function filesIn(folder: string): Promise<string[]> {
  const entries = await readdir(folder, { withFileTypes: true });
  const found = await Promise.all(
    entries.map(async (entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return SKIPPED_FOLDER.test(entry.name) ? [] : filesIn(path);
      return MANIFEST_FILE.test(entry.name) ? [path] : [];
    }),
  );
  return found.flat().sort();
}

async function readFiles(paths: readonly string[]): Promise<File[]> {
  const files: File[] = [];
  for (const path of paths) {
    const foundInFolder = (await stat(path).catch(() => undefined))?.isDirectory() ?? false;
    for (const each of foundInFolder ? await filesIn(path) : [path]) {
      const { name, bytes } = await readInput(each);
      files.push({ name, foundInFolder, ...readManifests(bytes) });
    }
  }
  return files;
}

/** Other Kubernetes objects may stand beside ours, and a folder may hold files that are no manifests at all. */
function isForeign({ value }: ManifestDocument, { foundInFolder }: File): boolean {
  if (!isRecord(value) || (value.kind === undefined && value.apiVersion === undefined)) return foundInFolder;
  const { kind, apiVersion } = value;
  return !isKnownKind(kind) && typeof apiVersion === 'string' && !apiVersion.startsWith('argoproj.io/');
}

function counted(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

function printText(findings: readonly Finding[], manifests: number): void {
  for (const { file, fault } of findings) console.log(formatFault(fault, file));
  const errors = findings.filter(({ fault }) => isError(fault)).length;
  const faults = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}`;
  console.log(`Checked ${counted(manifests, 'manifest')}: ${findings.length > 0 ? faults : 'no faults'}.`);
}

function printJson(findings: readonly Finding[], manifests: number): void {
  const faults = findings.map(({ file, fault: { position, severity, path, message } }) => ({
    file,
    ...position,
    severity,
    path: formatPath(path),
    message,
  }));
  console.log(JSON.stringify({ manifests, faults }, null, 2));
}

export async function lintCommand(paths: readonly string[], { mode, strict, output }: LintFlags): Promise<void> {
  const files = (await readFiles(paths)).map((file) => ({
    ...file,
    documents: file.documents.filter((document) => !isForeign(document, file)),
  }));
  const values = files.flatMap(({ documents }) => documents.map(({ value }) => value));
  const context = { mode, templates: templatesAmong(values) };
  const findings = files.flatMap((file) => checkManifests(file, context).map((fault) => ({ file: file.name, fault })));
  if (values.length === 0 && findings.length === 0) {
    throw new HeadwayError('Invalid', `found no manifest to check in ${paths.join(', ')}`);
  }
  (output === 'json' ? printJson : printText)(findings, values.length);
  if (findings.some(({ fault }) => strict || isError(fault))) process.exitCode = 1;
}
