// Pure: a container's settings as options of `docker create`.
import type { Mount } from '@/controller/adapters/executor/mounts';
import { parseQuantity } from '../../quantity';
import type { Environment } from '../environment';
import type { PlannedContainer } from '../plan';
import type { Image } from './images';
import type { Unit } from './runtime';

export const HONOURED = [
  'resources.limits.cpu',
  'resources.limits.memory',
  'securityContext.runAsUser',
  'securityContext.runAsGroup',
  'securityContext.readOnlyRootFilesystem',
];

/** The engines read no longer line from a file of variables. */
const MAX_FILE_LINE_LENGTH = 16 * 1024;
/** A CPU limit is a quota in each period, as the kubelet sets it: Docker refuses `--cpus` above what the machine has. */
const CPU_PERIOD_US = 100_000;
const MIN_CPU_QUOTA_US = 1000;
/** Docker refuses less. */
const MIN_MEMORY_BYTES = 6 * 1024 * 1024;

/** Variables go in a file, which keeps them out of the process list, unless they do not fit on one of its lines. */
export function splitEnvironment(environment: Environment): { file: string; options: string[] } {
  const entries = Array.from(environment, ([name, value]) => `${name}=${value}`);
  const fits = (entry: string): boolean => !/^#|[\r\n]/.test(entry) && entry.length < MAX_FILE_LINE_LENGTH;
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
  const [cores, bytes] = [parseQuantity(cpu || 0), parseQuantity(memory || 0)];
  const quotaUs = Math.max(Math.round(cores * CPU_PERIOD_US), MIN_CPU_QUOTA_US);
  const limitBytes = Math.max(Math.ceil(bytes), MIN_MEMORY_BYTES);
  return [
    ...(cores ? [`--cpu-period=${CPU_PERIOD_US}`, `--cpu-quota=${quotaUs}`] : []),
    ...(bytes ? [`--memory=${limitBytes}`, `--memory-swap=${limitBytes}`] : []),
  ];
}

function securityOptions({ securityContext = {} }: PlannedContainer, image: Image): string[] {
  const { runAsUser, runAsGroup, readOnlyRootFilesystem } = securityContext;
  // A group alone leaves the image's user as it is.
  const ids = [
    typeof runAsUser === 'number' ? runAsUser : image.user,
    typeof runAsGroup === 'number' ? runAsGroup : [],
  ];
  const user = ids.flat().join(':');
  const options = [
    (runAsUser ?? runAsGroup) != null && `--user=${user}`,
    readOnlyRootFilesystem === true && '--read-only',
  ];
  return options.filter((option) => option !== false);
}

/** `command` replaces the image's entrypoint and its default arguments; `args` alone, only the arguments. */
export function createArguments({ container, command, args, script, mounts }: Unit, image: Image): string[] {
  const [entrypoint, ...firstArgs] = command;
  const options = [
    mounts.map(mountOption),
    limitOptions(container),
    securityOptions(container, image),
    container.workingDir ? `--workdir=${container.workingDir}` : [],
    entrypoint === undefined ? [] : `--entrypoint=${entrypoint}`,
  ];
  return [...options.flat(), image.id, ...firstArgs, ...args, ...(script === undefined ? [] : [script])];
}
