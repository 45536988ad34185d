import { mkdirSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import type { PlannedContainer } from '../plan';
import type { Command } from '../supervisor/supervised';
import { argvOf, commandNotFound, hostEnvironment, imagesNotUsed, toolFolders } from './host';
import type { Runtime, Site, Unit } from './runtime';

const SHELL_NAME = /^[A-Za-z_]\w*$/;
/** How dash, bash and busybox say that `exec` found no such program. */
const NOT_FOUND = /^headway-step: (?:(?:line )?\d+: |eval: |exec: )*(.*): (?:not found|No such file or directory)$/m;
const SHARED_PATHS = "Without a sandbox, the paths of inputs and outputs are this machine's own, shared by all steps.";

function folderOf({ folder }: Site, { workingDir }: PlannedContainer): string {
  return resolve(folder.shared, workingDir ?? '.');
}

/** Plain processes: no isolation, but they run wherever there is a POSIX shell. */
export function createProcessRuntime(): Runtime {
  const path = toolFolders().join(delimiter);
  const commandOf = async (unit: Unit, argv: readonly string[]): Promise<Command> => {
    const cwd = folderOf(unit, unit.container);
    if (unit.container.workingDir) mkdirSync(cwd, { recursive: true });
    const variables = [...hostEnvironment(unit, path)];
    // The supervisor is a shell, and a shell drops variables whose names it could not use.
    const odd = variables.filter(([name]) => !SHELL_NAME.test(name)).map(([name, value]) => `${name}=${value}`);
    return {
      argv: odd.length > 0 ? ['/usr/bin/env', '--', ...odd, ...argv] : argv,
      env: Object.fromEntries(variables),
      cwd,
    };
  };
  return {
    kind: 'process',
    honours: [],
    canMount: false,
    caveats: (plan, hasPaths) => [...imagesNotUsed(plan, 'as a plain process'), ...(hasPaths ? [SHARED_PATHS] : [])],
    command: (unit) => commandOf(unit, argvOf(unit)),
    commandBeside: commandOf,
    locate: async (site, container, _mounts, file) => resolve(folderOf(site, container), file),
    async explain(_site, container, { exitCode, output }) {
      const program = exitCode === 127 ? NOT_FOUND.exec(output)?.[1] : undefined;
      return program === undefined ? undefined : commandNotFound(container, program, exitCode);
    },
  };
}
