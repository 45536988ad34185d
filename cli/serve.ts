import { resolve } from 'node:path';
import { systemClock } from '@/controller/base/clock';
import { readConfigPath } from '@/controller/config/folder';
import type { Mode } from '@/controller/config/mode';
import type { AuthWay, LogLevel, RuntimeChoice } from '@/controller/start/choices';
import { createLog } from '@/controller/start/log';
import { type Serving, serve } from '@/controller/start/serve';
import type { TlsFlags } from '@/controller/start/tls-options';
import { describeRuntime } from '@/lib/api/runtimes';
import { HeadwayError } from '@/lib/model/errors';
import manifest from '../package.json';

/** Under the 30 s after which Kubernetes kills. Nothing is lost by leaving early: the next start picks up. */
const SHUTDOWN_LIMIT_MS = 20_000;

interface ServeFlags extends TlsFlags {
  readonly mode: Mode;
  readonly host: string;
  readonly port: number;
  readonly dataDir: string;
  readonly runtime: RuntimeChoice;
  readonly config?: string;
  readonly auth?: readonly AuthWay[];
  readonly logLevel?: LogLevel;
  readonly drain?: boolean;
  readonly dev?: boolean;
}

/** Taken out of the environment, so that no program that we start inherits it. */
function takeSecret(name: string): string | undefined {
  const value = process.env[name]?.trim();
  delete process.env[name];
  return value || undefined;
}

function banner(mode: Mode, dataDir: string, { link, runtime }: Serving): string {
  const local = runtime ? [`Data   ${dataDir}`, `Steps  ${describeRuntime(runtime)}`] : [];
  const lines = [...local, ...(runtime?.problems ?? []).map((problem) => `Note   ${problem}`), `Open   ${link}`];
  return `\n  Headway ${manifest.version}, in ${mode} mode\n\n${lines.map((line) => `  ${line}\n`).join('')}`;
}

export async function serveCommand(flags: ServeFlags): Promise<void> {
  if (flags.drain && flags.mode !== 'cluster') throw new HeadwayError('Invalid', '--drain needs --mode cluster');
  const log = createLog(flags.logLevel ?? (process.stderr.isTTY ? 'warn' : 'info'));
  const { config, warnings } = await readConfigPath(flags.config, flags.mode);
  for (const warning of warnings) log.warn({}, warning);
  const dataDir = resolve(flags.dataDir);
  const serving = await serve({
    ...flags,
    config,
    dataDir,
    log,
    clock: systemClock,
    tokens: { full: takeSecret('HEADWAY_TOKEN'), readOnly: takeSecret('HEADWAY_READ_ONLY_TOKEN') },
    development: flags.dev === true,
  });

  // One fault must not stop every run. Next.js does the same, but only once a page has been asked for.
  const survive = (error: unknown): void => log.error({ err: error }, 'an error was not handled');
  process.on('uncaughtException', survive).on('unhandledRejection', survive);

  let stopping = false;
  const stop = (signal: NodeJS.Signals): void => {
    // npm passes a terminal's Ctrl-C on, so one press arrives twice.
    if (stopping) return;
    stopping = true;
    log.info({ signal }, 'stopping; steps go on running');
    systemClock.after(SHUTDOWN_LIMIT_MS, () => process.exit(1));
    serving.close().then(
      () => process.exit(0),
      (error) => {
        log.error({ err: error }, 'could not stop cleanly');
        process.exit(1);
      },
    );
  };
  process.on('SIGTERM', stop).on('SIGINT', stop);
  console.log(banner(flags.mode, dataDir, serving));
}
