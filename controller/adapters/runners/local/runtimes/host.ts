// What the two runtimes that use this machine's programs, and no image, have in common.
import { homedir } from 'node:os';
import { delimiter, isAbsolute } from 'node:path';
import { containersOf, type Plan, type PlannedContainer } from '../plan';
import { exitMessage, type StepVerdict, type Unit } from './runtime';

const STANDARD_PATH = ['/usr/local/bin', '/usr/bin', '/bin'];

/** The server's PATH, less what npm adds to run a script and what depends on the current folder. */
export function toolFolders(): string[] {
  const folders = (process.env.PATH ?? '')
    .split(delimiter)
    .filter((each) => isAbsolute(each) && !each.includes('/node_modules'));
  return [...new Set([...folders, ...STANDARD_PATH])];
}

/** What an image would provide, beneath the container's own variables. */
export function hostEnvironment({ environment, hostname }: Unit, path: string): Map<string, string> {
  return new Map([['PATH', path], ['HOME', homedir()], ['HOSTNAME', hostname], ...environment]);
}

/** Without a `command`, `args` are the command, as in an image that has no entrypoint. */
export function argvOf({ container, command, args, script }: Unit): string[] {
  const argv = [...command, ...args, ...(script === undefined ? [] : [script])];
  if (argv.length > 0) return argv;
  throw new Error(
    container.image
      ? `there is no command, and the entrypoint of image "${container.image}" is unknown without Docker or Podman; add \`command\``
      : 'the container has neither an image nor a command',
  );
}

export function imagesNotUsed(plan: Plan, ranAs: string): string[] {
  const images = [...new Set(containersOf(plan).flatMap(({ image }) => image || []))];
  if (images.length === 0) return [];
  const subject = images.length === 1 ? `The image ${images[0]} was` : `The images ${images.join(', ')} were`;
  return [`${subject} not used: the step ran ${ranAs}, with this machine's programs.`];
}

export function commandNotFound(container: PlannedContainer, program: string, exitCode: number): StepVerdict {
  const why = container.image ? `, and the image ${container.image} was not used` : '';
  const hint = container.command?.length ? '' : "; without `command`, the image's entrypoint is unknown";
  return {
    phase: 'Failed',
    message: `${exitMessage(exitCode)}: "${program}" was not found on this machine${why}${hint}`,
  };
}
