import type { AttemptFolder } from '../layout';

/** Worked out from the attempt's folder alone, so that a restarted server finds its containers. */
export function containerName(folder: AttemptFolder, container: string): string {
  return `headway-${folder.id}-${container.replace(/[^\w.-]/g, '_')}`;
}

export function attemptLabel(folder: AttemptFolder): string {
  return `headway.attempt=${folder.id}`;
}
