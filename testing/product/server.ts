import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Exit, headway, type Program, type ProgramOptions, startHeadway } from './cli';
import { Client, type ServedWorkflow } from './client';

export interface ServerOptions {
  /** More arguments for `headway serve`. */
  readonly args?: readonly string[];
  readonly config?: object;
  readonly env?: ProgramOptions['env'];
}

/** The built product, on a free port, with a data folder of its own. */
export interface TestServer {
  readonly url: string;
  readonly token: string;
  readonly dataDir: string;
  readonly api: Client;
  /** The process that serves now. */
  readonly program: Program;
  /** Runs the CLI against it. */
  cli(args: readonly string[], input?: string | Uint8Array): Promise<Exit>;
  /** Ends the process, and leaves its folder and its steps. */
  halt(signal?: NodeJS.Signals): Promise<Exit>;
  /** Halts it if it runs, and starts it again on the same port and folder. */
  restart(signal?: NodeJS.Signals): Promise<void>;
  /** Ends it for good, with its steps, and removes its folder. */
  stop(): Promise<void>;
}

export async function startServer({ args = [], config = {}, env }: ServerOptions = {}): Promise<TestServer> {
  const folder = await mkdtemp(join(tmpdir(), 'headway-e2e-'));
  const dataDir = join(folder, 'data');
  const configFile = join(folder, 'config.yaml');
  const token = env?.HEADWAY_TOKEN ?? randomUUID();
  await writeFile(configFile, JSON.stringify(config));
  const launch = (port: string): Program =>
    startHeadway(['serve', '--port', port, '--data-dir', dataDir, '--config', configFile, ...args], {
      env: { HEADWAY_TOKEN: token, ...env },
    });
  const listening = async (): Promise<string> => (await program.printed(/^ *Open +(https?:[^\s?]+)\//m))[1] ?? '';
  const halt = (signal: NodeJS.Signals = 'SIGTERM'): Promise<Exit> => {
    program.child.kill(signal);
    return program.exit;
  };

  let program = launch('0');
  const url = await listening();
  const api = new Client(url, token);
  return {
    url,
    token,
    dataDir,
    api,
    get program() {
      return program;
    },
    cli: (cliArgs, input) => headway(cliArgs, { input, env: { HEADWAY_SERVER: url, HEADWAY_TOKEN: token } }),
    halt,
    async restart(signal) {
      await halt(signal);
      program = launch(new URL(url).port);
      await listening();
    },
    async stop() {
      // Local steps outlive their server. On a cluster the runs may be somebody else's.
      const endsSteps = !args.includes('--mode') && program.child.exitCode === null && !program.child.signalCode;
      try {
        if (endsSteps) await terminateAll(api);
      } finally {
        await halt();
        await rm(folder, { recursive: true, force: true, maxRetries: 3 });
      }
    },
  };
}

async function terminateAll(api: Client): Promise<void> {
  const open = 'listOptions.labelSelector=workflows.argoproj.io/completed!=true';
  const { items } = await api.call<{ items: ServedWorkflow[] }>('GET', `/api/v1/workflows?${open}`);
  const terminate = async ({ metadata: { namespace, name } }: ServedWorkflow): Promise<unknown> => {
    await api.in(namespace).act(name, 'terminate');
    return api.in(namespace).waitFor(name);
  };
  // A run may end, or be deleted, by itself meanwhile.
  await Promise.allSettled(items.map(terminate));
}
