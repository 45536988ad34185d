import { mkdir, realpath } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Log } from '../../loop/log';
import type { ObjectStore } from '../../store/store';
import type { LogSource } from '../logs';
import type { Runner } from '../runner';
import { Layout } from './layout';
import { LocalLogs } from './logs/source';
import { LocalRunner } from './runner';
import { type RuntimeChoice, Runtimes } from './runtimes/choose';
import type { RuntimeKind } from './runtimes/runtime';
import { Slots } from './slots';

/** Many steps only wait, so the cap is well above the number of cores. It is there to keep a large loop from swamping the machine. */
const DEFAULT_MAX_RUNNING_STEPS = Math.max(32, 4 * availableParallelism());

export interface LocalRunnerOptions {
  readonly dataDir: string;
  readonly runtime: RuntimeChoice;
  readonly objects: Pick<ObjectStore, 'get'>;
  readonly log: Log;
  readonly maxRunningSteps?: number;
}

export interface Local {
  readonly runner: Runner;
  readonly logs: LogSource;
  /** What new steps run as. */
  readonly runtime: RuntimeKind;
}

/** Rejects, with the reason, if a runtime is asked for by name and does not work here. */
export async function createLocalRunner(options: LocalRunnerOptions): Promise<Local> {
  const { objects, log, maxRunningSteps = DEFAULT_MAX_RUNNING_STEPS } = options;
  // Steps' folders are open to any user of an image, so these keep the machine's other users out.
  for (const name of ['steps', 'volumes']) await mkdir(join(options.dataDir, name), { recursive: true, mode: 0o700 });
  const layout = new Layout(await realpath(options.dataDir));
  const runtimes = new Runtimes(layout.dataDir);
  const runtime = await runtimes.choose(options.runtime, log);
  const runner = new LocalRunner({ layout, objects, runtime, runtimes, slots: new Slots(maxRunningSteps) });
  return { runner, logs: new LocalLogs(layout, runner), runtime: runtime.kind };
}
