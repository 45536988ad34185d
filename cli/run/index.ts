import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { openAccess } from '@/controller/api/auth/tokens';
import type { Context } from '@/controller/api/service/context';
import { systemClock } from '@/controller/base/clock';
import { type Log, silentLog } from '@/controller/base/log';
import type { RuntimeChoice } from '@/controller/start/choices';
import { openLocal } from '@/controller/start/local';
import { HeadwayError } from '@/lib/model/errors';
import { stringifyJson } from '@/lib/model/json-text';
import type { Run } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { readInputs } from '../input';
import { Children } from './children';
import { ensureConsent } from './consent';
import { type Display, liveTree, plainLines } from './displays';
import { launch } from './launch';
import { RunReport } from './report';
import { INTERRUPTED, supervise } from './supervise';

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
  const inputs = await readInputs(files);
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
    const children = new Children(context.store.runs, stream, flags.approve === true);
    const [{ run, interrupted }] = await Promise.all([
      supervise(context.store.runs, first, displayFor(stream, first), flags.approve === true),
      backend.start(),
    ]);
    await children.finish(interrupted);
    await new RunReport(run, context.logs, stream).print({ allLogs: flags.logs === true });
    if (flags.output === 'json') console.log(stringifyJson(toArgoWorkflow(run), { indent: 2 }));
    if (interrupted) return INTERRUPTED;
    return run.status.phase === 'Succeeded' ? 0 : 1;
  } finally {
    await backend.close();
  }
}

function displayFor(stream: NodeJS.WriteStream, run: Run): Display {
  return stream.isTTY && process.env.TERM !== 'dumb' ? liveTree(stream, run) : plainLines(stream);
}
