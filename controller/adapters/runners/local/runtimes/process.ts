import { mkdirSync, realpathSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { PlannedContainer } from '../plan';
import type { Command } from '../supervisor/supervised';
import { argvOf, commandNotFound, hostEnvironment, imagesNotUsed, toolFolders } from './host';
import type { LocalRuntime, Site, Unit } from './runtime';

const ENV = '/usr/bin/env';
const SHELL_NAME = /^[A-Za-z_]\w*$/;
/** How dash, bash and busybox say that `exec` found no such program. */
const NOT_FOUND = /^headway-step: (?:(?:line )?\d+: |eval: |exec: )*(.*): (?:not found|No such file or directory)$/m;

/** What a path of the container is on this machine. */
export function hostPathOf({ folder }: Site, { workingDir = '.' }: PlannedContainer, path: string): string {
  return resolve(folder.shared, workingDir, path);
}

/**
 * The supervisor is a shell, and some drop variables whose names they could not use. Those travel under other names,
 * and `env -S` renames them, which keeps their values out of the process list. BusyBox drops none, and has no `-S`.
 */
function withVariables(argv: readonly string[], variables: ReadonlyMap<string, string>): Omit<Command, 'cwd'> {
  const env = Object.fromEntries(variables);
  const odd = [...variables].filter(([name]) => !SHELL_NAME.test(name));
  if (odd.length === 0 || realpathSync(ENV).endsWith('busybox')) return { argv, env };
  const aliases = Object.fromEntries(odd.map(([, value], i) => [`HEADWAY_VALUE_${i}`, value]));
  const renames = odd.map(([name], i) => `'${name.replace(/['\\]/g, '\\$&')}'=\${HEADWAY_VALUE_${i}}`);
  const words = [...Object.keys(aliases).map((alias) => `-u ${alias}`), '--', ...renames];
  return { argv: [ENV, '-S', words.join(' '), ...argv], env: { ...env, ...aliases } };
}

/** Plain processes: no isolation, but they run wherever there is a POSIX shell. */
export function createProcessRuntime(): LocalRuntime {
  const path = toolFolders().join(delimiter);
  const commandOf = async (unit: Unit, argv: readonly string[]): Promise<Command> => {
    const cwd = hostPathOf(unit, unit.container, '.');
    if (unit.container.workingDir) mkdirSync(cwd, { recursive: true });
    return { ...withVariables(argv, hostEnvironment(unit, path)), cwd };
  };
  return {
    kind: 'process',
    honours: [],
    canMount: false,
    caveats: (plan) => imagesNotUsed(plan, 'as a plain process'),
    command: (unit) => commandOf(unit, argvOf(unit)),
    commandBeside: commandOf,
    locate: async (site, container, _mounts, file) => hostPathOf(site, container, file),
    async explain(_site, container, { exitCode, output }) {
      const program = exitCode === 127 ? NOT_FOUND.exec(output)?.[1] : undefined;
      return program === undefined ? undefined : commandNotFound(container, program, exitCode);
    },
  };
}
