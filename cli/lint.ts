import { TASK_ACTION } from '@/lib/flyte/task-action';
import { plural } from '@/lib/format/quantities';
import {
  checkManifests,
  type Fault,
  formatFault,
  formatPath,
  isError,
  templatesAmong,
  type ValidationContext,
} from '@/lib/language/validate';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { readInputs } from './input';

interface LintFlags {
  readonly mode?: ValidationContext['mode'];
  readonly strict?: boolean;
  readonly output: 'text' | 'json';
}

interface Finding {
  readonly file: string;
  readonly fault: Fault;
}

function printText(findings: readonly Finding[], manifests: number): void {
  for (const { file, fault } of findings) console.log(formatFault(fault, file));
  const errors = findings.filter(({ fault }) => isError(fault)).length;
  const faults = `${plural(errors, 'error')}, ${plural(findings.length - errors, 'warning')}`;
  console.log(`Checked ${plural(manifests, 'manifest')}: ${findings.length > 0 ? faults : 'no faults'}.`);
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
  // Only a server can check a TaskAction.
  const files = (await readInputs(paths, { tests: true })).map((file) => ({
    ...file,
    documents: file.documents.filter(({ value }) => !isRecord(value) || value.kind !== TASK_ACTION.kind),
  }));
  const values = files.flatMap(({ documents }) => documents.map(({ value }) => value));
  const context = { mode, templates: templatesAmong(values) };
  const findings = files.flatMap((file) => checkManifests(file, context).map((fault) => ({ file: file.name, fault })));
  if (values.length === 0 && findings.length === 0) {
    throw new HeadwayError('Invalid', `found no manifest in ${paths.join(', ')}`);
  }
  (output === 'json' ? printJson : printText)(findings, values.length);
  if (findings.some(({ fault }) => strict || isError(fault))) process.exitCode = 1;
}
