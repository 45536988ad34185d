import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, posix } from 'node:path';
import { promisify } from 'node:util';
import { isWithin } from '@/controller/adapters/executor/files';
import { resolveInMounts } from '@/controller/adapters/executor/mounts';
import { removeTree } from '@/controller/adapters/executor/remove-tree';
import type { PlannedContainer } from '../plan';
import type { Command } from '../supervisor/supervised';
import { argvOf, commandNotFound, hostEnvironment, imagesNotUsed, toolFolders } from './host';
import { type HostView, viewOfHost } from './host-view';
import type { LocalRuntime, Site, Unit } from './runtime';
import { buildRoot, hostArguments, type Wants } from './sandbox-root';

/** Root keeps the rights over files that it has in a container, and none over the machine. */
const ROOT_CAPABILITIES = ['CHOWN', 'DAC_OVERRIDE', 'FOWNER', 'SETUID', 'SETGID', 'KILL', 'NET_BIND_SERVICE'];
const ISOLATION = [
  ['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--proc', '/proc', '--dev', '/dev', '--cap-drop', 'ALL'],
  ...(process.getuid?.() === 0 ? ROOT_CAPABILITIES.flatMap((name) => ['--cap-add', `CAP_${name}`]) : []),
].flat();
/** Every image has these, so steps count on them. */
const EMPTY_FOLDERS = ['/home', '/media', '/mnt', '/run', '/srv', '/tmp', '/var/lib', '/var/log', '/var/tmp'];
const ARGUMENTS_HINT = ', of which each variable and each mount takes three; pass a long list as a file';
const PROBE_TIMEOUT_MS = 30_000;

/** Rejects with the reason unless bubblewrap works here: it may be installed and still be denied namespaces. */
export async function checkSandbox(): Promise<void> {
  await promisify(execFile)('bwrap', ['--ro-bind', '/', '/', ...ISOLATION, 'true'], { timeout: PROBE_TIMEOUT_MS });
}

function rootOf({ folder }: Site, { name }: PlannedContainer): string {
  return folder.scratch('root', name);
}

function absolute({ workingDir }: PlannedContainer, path: string): string {
  return posix.resolve('/', workingDir ?? '', path);
}

function wantsOf({ container, mounts, outputPaths }: Unit, { links }: HostView): Wants {
  const real = (written: string): string => {
    const path = absolute(container, written);
    const link = links.find((each) => isWithin(each.path, path));
    return link ? posix.resolve('/', link.target, posix.relative(link.path, path)) : path;
  };
  return { places: ['.', ...mounts.map(({ target }) => target)].map(real), outputs: outputPaths.map(real) };
}

function optionsOf(unit: Unit, view: HostView, path: string): string[] {
  const { container, mounts, hostname } = unit;
  const workingDir = absolute(container, '.');
  const options = [
    ['--bind', rootOf(unit, container), '/', ...ISOLATION, '--hostname', hostname],
    EMPTY_FOLDERS.flatMap((folder) => ['--dir', folder]),
    [...hostArguments(view, wantsOf(unit, view)), '--dir', homedir()],
    ...mounts
      .toSorted((a, b) => a.target.length - b.target.length)
      .flatMap(({ source, target, readOnly }) => [readOnly ? '--ro-bind' : '--bind', source, target]),
    ['--dir', workingDir, '--chdir', workingDir],
    ...Array.from(hostEnvironment(unit, path), ([name, value]) => ['--setenv', name, value]),
  ].flat();
  // NUL parts the options, so one inside a path would add options of the manifest's choosing.
  if (options.some((option) => option.includes('\0'))) throw new Error('a path holds a NUL character');
  return options;
}

/** Bubblewrap: own processes and files, with this machine's programs and network. */
export function createSandboxRuntime(dataDir: string): LocalRuntime {
  const tools = toolFolders();
  const path = tools.join(delimiter);
  const view = viewOfHost(tools, dataDir);

  async function commandOf(unit: Unit, argv: readonly string[], purpose: string): Promise<Command> {
    // The step's variables travel in a file. In bubblewrap's own environment, LD_PRELOAD would act outside the sandbox.
    const secretsFile = unit.folder.scratch(`${purpose}-options`, unit.container.name);
    await writeFile(secretsFile, `${optionsOf(unit, view, path).join('\0')}\0`, { mode: 0o600 });
    return { argv: ['bwrap', '--args', '3', '--', ...argv], env: { PATH: path }, cwd: '/', secretsFile };
  }

  return {
    kind: 'sandbox',
    honours: [],
    canMount: true,
    caveats: (plan) => imagesNotUsed(plan, 'in a sandbox'),
    async command(unit, round) {
      const root = rootOf(unit, unit.container);
      if (round === 0) {
        // A server that was killed may have left half a root.
        if (existsSync(root)) await removeTree(root);
        await mkdir(root);
        await buildRoot(root, view, wantsOf(unit, view));
      }
      return commandOf(unit, argvOf(unit), 'command');
    },
    commandBeside: (unit, argv) => commandOf(unit, argv, 'probe'),
    locate: (site, container, mounts, file) =>
      resolveInMounts([{ target: '/', source: rootOf(site, container) }, ...mounts], absolute(container, file)),
    async explain(_site, container, { exitCode, output }) {
      const complaint = exitCode === 1 ? /^bwrap: (.*)/.exec(output)?.[1] : undefined;
      if (complaint === undefined) return undefined;
      const most = /^Exceeded maximum number of arguments (\d+)/.exec(complaint)?.[1];
      if (most) return { phase: 'Error', message: `the sandbox takes at most ${most} arguments${ARGUMENTS_HINT}` };
      const [, program, reason] = /^execvp (.*): (.*)$/.exec(complaint) ?? [];
      if (program === undefined) return { phase: 'Error', message: `the sandbox could not be set up: ${complaint}` };
      if (reason === 'No such file or directory') return commandNotFound(container, program, exitCode);
      return { phase: 'Failed', message: `"${program}" could not be run: ${reason}` };
    },
  };
}
