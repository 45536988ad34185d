import type { RuntimeStatus } from './settings';

/** Each completes "Run steps ...". */
export const RUNTIME_NAMES: Record<RuntimeStatus['runtime'], string> = {
  container: 'in containers',
  sandbox: 'in a sandbox',
  process: 'as plain processes',
};

/** Each completes "Steps ...". */
export const RUNTIME_EFFECTS: Record<RuntimeStatus['runtime'], string> = {
  container: 'run in containers, each in its image',
  sandbox: "run in a sandbox, with this machine's programs instead of their images",
  process: "run as plain processes, with this machine's programs and full access to your files",
};

/** Completes "Steps ...". */
export function describeRuntime({ runtime, choice }: RuntimeStatus): string {
  if (choice !== 'needed') return RUNTIME_EFFECTS[runtime];
  return `that need an image wait, since no container engine works here. Allow them to run ${RUNTIME_NAMES[runtime]} in the dashboard's settings, or with --runtime ${runtime}`;
}
