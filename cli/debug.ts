import { existsSync } from 'node:fs';
import { describeFault } from '@/controller/adapters/executor/files';
import type { Unit } from '@/controller/adapters/runners/local/runtimes/runtime';
import { openShell } from '@/controller/adapters/runners/local/shell';
import { openSqliteStore } from '@/controller/adapters/store/sqlite';
import { findStep, stepRefusal } from '@/controller/engine/actions/steps';
import { withLibrary } from '@/controller/engine/actions/with-library';
import { renderStep } from '@/controller/engine/nodes/render-step';
import { Pass } from '@/controller/engine/pass';
import type { Step } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import { withReferences } from '@/controller/reconcilers/workflow/references';
import type { RuntimeChoice } from '@/controller/start/choices';
import { stepSettingsOf } from '@/controller/start/step-settings';
import { quoted } from '@/lib/language/errors';
import { HeadwayError, isHeadwayError } from '@/lib/model/errors';
import type { ObjectKey } from '@/lib/model/objects';
import { isFailure } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { runsHelper } from '@/lib/model/template';
import { bodyOf } from '@/lib/views/attempts';
import { localConfig } from './config';
import { DEFAULT_DATA_DIR } from './defaults';
import { runKeyOf } from './remote';
import { keptFolders } from './run/folders';
import { harmless } from './terminal';

interface DebugFlags {
  readonly namespace: string;
  readonly dataDir?: string;
  readonly config?: string;
  readonly runtime: RuntimeChoice;
}

interface Found {
  readonly dataDir: string;
  readonly store: Store;
  readonly run: Run;
}

/** In the folder that is named; otherwise in the server's, and then in those that `headway run` has kept. */
async function findRun(key: ObjectKey, named: string | undefined): Promise<Found> {
  const folders = named
    ? [named]
    : [DEFAULT_DATA_DIR, ...(await keptFolders())].filter((each) => existsSync(`${each}/headway.db`));
  for (const dataDir of folders) {
    const store = await openSqliteStore(dataDir, { readOnly: true });
    const run = await store.runs.get(key);
    if (run) return { dataDir, store, run };
    await store.close();
  }
  const where = named ?? `${DEFAULT_DATA_DIR}, nor among the failed runs that are kept; give its --data-dir`;
  throw new HeadwayError('NotFound', `there is no run ${quoted(key.name)} in ${where}`);
}

async function stepToDebug({ run, store }: Found, wanted: string): Promise<Step> {
  const named = findStep(run.nodes, wanted, ({ phase }) => isFailure(phase));
  const node = bodyOf(run.nodes, named);
  if (node.type !== 'Pod') throw stepRefusal(named, 'has not run a container');
  const { result } = await withReferences(store.objects, (references) => {
    const pass = new Pass(run, node.startedMs, { settings: { mode: 'local' }, references }, () => {});
    return withLibrary(pass.library, () => renderStep(pass, node));
  });
  if (!result || runsHelper(result.template)) throw stepRefusal(named, 'has not run a container');
  return result;
}

function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

function introduce({ command, args, script, plan }: Unit, warnings: readonly string[]): void {
  const words = [...command, ...args, ...(script ? [script] : [])];
  const lines = [
    ...warnings.map((warning) => `Note: ${warning}`),
    ...(plan.init.length + plan.sidecars.length > 0 ? ['Note: its init containers and sidecars are not started.'] : []),
    "Nothing that you do here changes the run's results, but its volumes are the real ones.",
    command.length > 0 ? "The step's command was:" : "The step ran its image's entrypoint, with:",
    ...`  ${words.map(shellWord).join(' ')}`.split('\n'),
  ];
  console.error(lines.map(harmless).join('\n'));
}

export async function debugCommand(
  run: string,
  step: string,
  command: readonly string[],
  flags: DebugFlags,
): Promise<void> {
  const config = await localConfig(flags.config);
  const found = await findRun(runKeyOf(run, flags.namespace), flags.dataDir);
  try {
    process.exitCode = await openShell(await stepToDebug(found, step), {
      ...stepSettingsOf(config),
      ...found,
      runtime: flags.runtime,
      command,
      onHold: (detail) => console.error(harmless(detail)),
      onReady: (unit, warnings) => command.length === 0 && introduce(unit, warnings),
    });
  } catch (error) {
    throw isHeadwayError(error)
      ? error
      : new HeadwayError('Invalid', `the step could not be set up: ${describeFault(error)}`);
  } finally {
    await found.store.close();
  }
}
