import { readFile } from 'node:fs/promises';
import type { Outputs } from '@/lib/model/template';
import { unlessMissing } from '../../executor/files';
import { withoutFinalNewline } from '../../executor/parameters';
import type { GroupOutcome } from './group';
import { readProgress } from './progress';
import type { During, ReportUpdate } from './reporter';
import { warningsOf } from './warnings';
import type { Workspace } from './workspace';

/** The final report of a step whose containers have ended. */
export async function conclude(
  workspace: Workspace,
  { main, initExitCode, ...verdict }: GroupOutcome,
  during: During,
  signal: AbortSignal,
): Promise<ReportUpdate> {
  const succeeded = verdict.phase === 'Succeeded';
  if (initExitCode !== undefined) return { ...verdict, outputs: { exitCode: String(initExitCode) } };
  if (!succeeded && main?.exitCode === undefined) return verdict;
  const { stdoutFile, progressFile } = workspace;
  const { outputs: files, problems } = await workspace.collect(during, signal);
  const stdout = stdoutFile && (await readFile(stdoutFile, 'utf8').catch(unlessMissing));
  const outputs: Outputs = {
    ...files,
    ...(stdout !== undefined && { result: withoutFinalNewline(stdout) }),
    ...(main?.exitCode !== undefined && { exitCode: String(main.exitCode) }),
  };
  const progress = readProgress(progressFile);
  const report = { ...verdict, outputs, ...(progress && { progress }) };
  if (problems.length === 0) return report;
  // A step that failed keeps its own message: the outputs that it lacks are most likely a consequence.
  return succeeded
    ? { ...report, phase: 'Error', message: problems.join('; ') }
    : { ...report, warnings: [...warningsOf(workspace), ...problems] };
}
