// Pure: a container's settings as options of `docker create`.

import type { Mount } from '@/controller/adapters/executor/mounts';
import type { StringMap } from '@/lib/model/objects';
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
const MAX_FILE_LINE_BYTES = 16 * 1024;
/** A CPU limit is a quota in each period, as the kubelet sets it: Docker refuses `--cpus` above what the machine has. */
const CPU_PERIOD_US = 100_000;
const MIN_CPU_QUOTA_US = 1000;
/** Docker refuses less. */
const MIN_MEMORY_BYTES = 6 * 1024 * 1024;

/** Variables that would change what the engine's client does on this machine. A `*` would match the server's own. */
const STEERS_CLIENT =
  /^(LD_|DYLD_|DOCKER_(?!AUTH_CONFIG$)|_?CONTAINERS_|PODMAN_|XDG_|BASH_|GCONV_|GLIBC_)|^(PATH|HOME|ENV|TMPDIR|GODEBUG|STORAGE_(DRIVER|OPTS)|CONTAINER_(HOST|CONNECTION|SSHKEY))$|\*/;

/**
 * No value goes on the command line, which every user of the machine can read. One that fits on a line goes in a file,
 * and any other in the environment of the engine's client.
 */
export function splitEnvironment(environment: Environment): { file: string; inherited: StringMap } {
  const fits = (line: string): boolean => !/^#|[\r\n]/.test(line) && Buffer.byteLength(line) < MAX_FILE_LINE_BYTES;
  const lines = Array.from(environment, ([name, value]) => `${name}=${value}`).filter(fits);
  const inherited = [...environment].filter(([name, value]) => !fits(`${name}=${value}`));
  const [unsafe] = inherited.find(([name]) => STEERS_CLIENT.test(name)) ?? [];
  if (unsafe) throw new Error(`the value of ${unsafe} must be one line of less than 16 KiB`);
  return { file: `${lines.join('\n')}\n`, inherited: Object.fromEntries(inherited) };
}

/** `--volume` would make an empty folder of a source that the engine cannot see; `--mount` fails. Its value is CSV. */
export function mountOption({ source, target, readOnly }: Mount): string {
  const field = (text: string): string => (/[",\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text);
  return `--mount=type=bind,${field(`source=${source}`)},${field(`target=${target}`)}${readOnly ? ',readonly' : ''}`;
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
export function createArguments({ container, command, args, script, mounts, input }: Unit, image: Image): string[] {
  const [entrypoint, ...firstArgs] = command;
  const options = [
    mounts.map(mountOption),
    input ? '--interactive' : [],
    input === 'terminal' ? '--tty' : [],
    limitOptions(container),
    securityOptions(container, image),
    container.workingDir ? `--workdir=${container.workingDir}` : [],
    entrypoint === undefined ? [] : `--entrypoint=${entrypoint}`,
  ];
  return [...options.flat(), image.id, ...firstArgs, ...args, ...(script === undefined ? [] : [script])];
}
