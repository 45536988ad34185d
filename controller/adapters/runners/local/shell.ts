// A shell in the place of a step's command: its image, variables, input artifacts and volumes.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { mkdtemp, realpath } from 'node:fs/promises';
import { constants } from 'node:os';
import { join } from 'node:path';
import { silentLog } from '@/controller/base/log';
import type { Step } from '@/controller/ports/runner';
import { RUNTIME_EFFECTS } from '@/lib/api/runtimes';
import { HeadwayError } from '@/lib/model/errors';
import { removeTree } from '../../executor/remove-tree';
import { restoreHostPaths } from './host-paths/paths';
import { AttemptFolder, FolderLayout } from './layout';
import { MAIN } from './plan';
import type { Unit } from './runtimes/runtime';
import { type LocalRunnerOptions, openServices } from './services';
import type { Command } from './supervisor/supervised';
import { Workspace } from './workspace';

const SHELL = ['sh', '-c', 'exec "$(command -v bash || echo sh)"'];

export interface ShellOptions extends Omit<LocalRunnerOptions, 'log'> {
  /** In place of the shell. */
  readonly command: readonly string[];
  /** Told of what holds it up. */
  readonly onHold: (detail: string) => void;
  readonly onReady: (unit: Unit, warnings: readonly string[]) => void;
}

/** The shell has a folder of its own, so that the attempt's log stays as it is. */
class ShellLayout extends FolderLayout {
  constructor(
    dataDir: string,
    private readonly folder: AttemptFolder,
  ) {
    super(dataDir);
  }

  override attempt(): AttemptFolder {
    return this.folder;
  }
}

async function runInForeground({ argv: [program = '', ...args], env, cwd, secretsFile }: Command): Promise<number> {
  const secrets = secretsFile === undefined ? [] : [openSync(secretsFile, 'r')];
  const child = spawn(program, args, { cwd, env: env as NodeJS.ProcessEnv, stdio: [0, 1, 2, ...secrets] });
  for (const descriptor of secrets) closeSync(descriptor);
  // Ctrl-C is for the shell, and this process has to outlive it to clean up.
  process.on('SIGINT', () => {});
  for (const signal of ['SIGTERM', 'SIGHUP'] as const) process.on(signal, () => child.kill('SIGHUP'));
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals];
  return code ?? 128 + constants.signals[signal];
}

/** Gives the shell's exit code. */
export async function openShell(step: Step, options: ShellOptions): Promise<number> {
  const services = await openServices({ ...options, log: silentLog });
  const { status } = services.consent;
  if (!services.consent.allows(step)) {
    const effect = RUNTIME_EFFECTS[status.runtime];
    throw new HeadwayError(
      'Unsupported',
      `steps cannot run in their images here; with --runtime ${status.runtime} they ${effect}`,
    );
  }
  const runtime = await services.runtimes.get(status.runtime);
  const dataDir = await realpath(options.dataDir);
  const folder = new AttemptFolder(await mkdtemp(join(dataDir, 'debug-')));
  try {
    const workspace = new Workspace(step, runtime, { ...services, layout: new ShellLayout(dataDir, folder) });
    const { mains } = workspace.plan;
    const container = mains.find(({ name }) => name === MAIN) ?? mains[0];
    if (!container) throw new HeadwayError('Invalid', 'this step has no container');
    const { signal } = new AbortController();
    const warnings = await runtime.open?.(
      workspace,
      (hold) => hold.kind !== 'slot' && options.onHold(hold.detail),
      signal,
    );
    await workspace.prepare((_, work) => work, signal);
    const unit = await workspace.unitOf(container);
    options.onReady(unit, [...(warnings ?? []), ...runtime.caveats(workspace.plan)]);
    const command = options.command.length > 0 ? options.command : SHELL;
    const input = process.stdin.isTTY ? 'terminal' : 'pipe';
    const environment = new Map([
      ...(input === 'terminal' ? [['TERM', process.env.TERM ?? 'xterm'] as const] : []),
      ...unit.environment,
    ]);
    const shell = { ...unit, command, args: [], script: undefined, environment, input } as const;
    return await runInForeground(await runtime.command(shell, 0));
  } finally {
    await runtime.close?.(folder);
    await restoreHostPaths(folder);
    await removeTree(folder.path);
  }
}
