import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openAccess } from '@/controller/api/auth/tokens';
import type { Context } from '@/controller/api/service/context';
import { systemClock } from '@/controller/base/clock';
import { type Log, silentLog } from '@/controller/base/log';
import type { RunStore } from '@/controller/ports/store';
import type { RuntimeChoice } from '@/controller/start/choices';
import { openLocal } from '@/controller/start/local';
import { HeadwayError } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { readInput } from '../input';
import { Attendant, INTERRUPTED } from './attendant';
import { ensureConsent } from './consent';
import { liveTree, plainLines } from './displays';
import { launch } from './launch';
import { RunReport } from './report';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const log: Log = { ...silentLog, error: (fields, message) => console.error(`headway: ${message}`, fields) };

interface RunFlags {
  readonly parameter?: string[];
  readonly namespace: string;
  readonly runtime: RuntimeChoice;
  readonly config?: string;
  readonly dataDir?: string;
  readonly logs?: boolean;
  readonly approve?: boolean;
  readonly output: 'text' | 'json';
}

export async function runCommand(files: readonly string[], flags: RunFlags): Promise<void> {
  const dataDir = flags.dataDir ?? (await temporaryFolder());
  try {
    process.exitCode = await runIn(dataDir, files, flags);
  } finally {
    if (!flags.dataDir) await rm(dataDir, { recursive: true, force: true, maxRetries: 3 });
    process.stdin.destroy();
  }
}

function temporaryFolder(): Promise<string> {
  return mkdtemp(join(tmpdir(), 'headway-run-')).catch(() => {
    throw new HeadwayError('Invalid', `cannot write to ${tmpdir()}; set TMPDIR, or give --data-dir`);
  });
}

async function runIn(dataDir: string, files: readonly string[], flags: RunFlags): Promise<number> {
  const inputs = await Promise.all(files.map(readInput));
  const { config = {}, warnings = [] } = flags.config
    ? await (await import('@/controller/config/read')).readConfig(flags.config, 'local')
    : {};
  for (const warning of warnings) console.error(warning);
  const setup = { mode: 'local', config, clock: systemClock, log } as const;
  const backend = await openLocal({ ...setup, dataDir, runtime: flags.runtime, withoutMetrics: true });
  // With JSON on standard output, what is meant for a person goes to standard error.
  const stream = flags.output === 'json' ? process.stderr : process.stdout;
  try {
    const context: Context = { ...setup, ...backend.ports, access: openAccess };
    const caller = { name: process.env.USER || 'local', groups: [], source: 'open' } as const;
    const first = await launch(context, caller, inputs, { namespace: flags.namespace, parameters: flags.parameter });
    if (context.consent) await ensureConsent(context, context.consent, first, flags.dataDir);
    const [{ run, interrupted }] = await Promise.all([
      attend(context.store.runs, first, stream, flags),
      backend.start(),
    ]);
    await new RunReport(run, context.logs, stream).print({ allLogs: flags.logs === true });
    if (flags.output === 'json') console.log(stringifyJson(toArgoWorkflow(run), { indent: 2 }));
    if (interrupted) return INTERRUPTED;
    return run.status.phase === 'Succeeded' ? 0 : 1;
  } finally {
    await backend.close();
  }
}

/** Shows the run until it has ended. */
async function attend(
  runs: RunStore,
  first: Run,
  stream: NodeJS.WriteStream,
  flags: RunFlags,
): Promise<{ run: Run; interrupted: boolean }> {
  const display = stream.isTTY && process.env.TERM !== 'dumb' ? liveTree(stream, first) : plainLines(stream);
  const attendant = new Attendant(runs, first, display, flags.approve === true);
  for (const signal of ENDING_SIGNALS) process.on(signal, () => attendant.interrupt());
  try {
    const run = await new Promise<Run>((resolve, reject) => {
      const unwatch = runs.watch((event) => {
        if (event.run.metadata.uid !== first.metadata.uid) return;
        if (event.type !== 'changed')
          return reject(new HeadwayError('NotFound', 'the workflow was deleted while it ran'));
        display.update(event.run, event.changedIds);
        if (!hasEnded(event.run.status.phase)) return attendant.observe(event.run);
        unwatch();
        resolve(event.run);
      });
    });
    return { run, interrupted: attendant.interruptedMs !== undefined };
  } finally {
    display.close();
  }
}
