// Pure: a container's settings as options of `docker create`.
import type { Mount } from '../../../executor/mounts';
import type { Environment } from '../environment';
import type { PlannedContainer } from '../plan';
import { parseQuantity } from '../quantity';
import type { Unit } from './runtime';

export const HONOURED = [
  'resources.limits.cpu',
  'resources.limits.memory',
  'securityContext.runAsUser',
  'securityContext.runAsGroup',
  'securityContext.readOnlyRootFilesystem',
];

/** The engines read no longer line from a file of variables. */
const LONGEST_FILE_LINE = 16 * 1024;

/** Variables go in a file, which keeps them out of the process list, unless they do not fit on one of its lines. */
export function splitEnvironment(environment: Environment): { file: string; options: string[] } {
  const entries = Array.from(environment, ([name, value]) => `${name}=${value}`);
  const fits = (entry: string): boolean => !/^#|[\r\n]/.test(entry) && entry.length < LONGEST_FILE_LINE;
  return {
    file: `${entries.filter(fits).join('\n')}\n`,
    options: entries.filter((entry) => !fits(entry)).map((entry) => `--env=${entry}`),
  };
}

function mountOption({ source, target, readOnly }: Mount): string {
  // A colon would let the path add options of its own.
  if (`${source}${target}`.includes(':')) throw new Error(`a path with a colon cannot be mounted: ${target}`);
  return `--volume=${source}:${target}${readOnly ? ':ro' : ''}`;
}

function limitOptions({ resources }: PlannedContainer): string[] {
  const { cpu, memory } = resources?.limits ?? {};
  const bytes = memory && Math.ceil(parseQuantity(memory));
  return [
    ...(cpu ? [`--cpus=${parseQuantity(cpu)}`] : []),
    ...(bytes ? [`--memory=${bytes}`, `--memory-swap=${bytes}`] : []),
  ];
}

function securityOptions({ securityContext = {} }: PlannedContainer): string[] {
  const { runAsUser, runAsGroup, readOnlyRootFilesystem } = securityContext;
  const user = [runAsUser ?? 0, runAsGroup].filter((id) => typeof id === 'number').join(':');
  const options = [
    (runAsUser ?? runAsGroup) != null && `--user=${user}`,
    readOnlyRootFilesystem === true && '--read-only',
  ];
  return options.filter((option) => option !== false);
}

/** `command` replaces the image's entrypoint and its default arguments; `args` alone, only the arguments. */
export function createArguments({ container, command, args, script, mounts }: Unit, imageId: string): string[] {
  const [entrypoint, ...firstArgs] = command;
  const options = [
    mounts.map(mountOption),
    limitOptions(container),
    securityOptions(container),
    container.workingDir ? `--workdir=${container.workingDir}` : [],
    entrypoint === undefined ? [] : `--entrypoint=${entrypoint}`,
  ];
  return [...options.flat(), imageId, ...firstArgs, ...args, ...(script === undefined ? [] : [script])];
}
