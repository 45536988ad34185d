import { createHash } from 'node:crypto';
import type { AttemptFolder } from '../layout';

function idOf({ path }: AttemptFolder): string {
  return createHash('sha256').update(path).digest('hex').slice(0, 16);
}

/** Worked out from the attempt's folder alone, so that a restarted server finds its containers. */
export function containerName(folder: AttemptFolder, container: string): string {
  return `headway-${idOf(folder)}-${container.replace(/[^\w.-]/g, '_')}`;
}

export function attemptLabel(folder: AttemptFolder): string {
  return `headway.attempt=${idOf(folder)}`;
}
