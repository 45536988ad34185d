import { lstat, readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { DataFolder } from '@/controller/ports/data-folder';
import type { StoragePart } from '@/lib/api/settings';

const BLOCK_BYTES = 512;

export function dataFolderAt(path: string): DataFolder {
  return {
    path,
    async measure(signal) {
      const bytes = { database: 0, steps: 0, artifacts: 0, volumes: 0, other: 0 };
      for (const name of await namesIn(path)) bytes[partOf(name)] += await diskUsage(join(path, name), signal);
      return bytes;
    },
  };
}

function partOf(name: string): StoragePart {
  if (name === 'steps' || name === 'artifacts' || name === 'volumes') return name;
  return name.includes('.db') ? 'database' : 'other';
}

/** Ignores errors: steps change files during the walk, and a container may leave unreadable ones. */
function namesIn(folder: string): Promise<string[]> {
  return readdir(folder).catch(() => []);
}

async function diskUsage(path: string, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  const stats = await lstat(path).catch(() => undefined);
  let bytes = (stats?.blocks ?? 0) * BLOCK_BYTES;
  if (stats?.isDirectory()) for (const name of await namesIn(path)) bytes += await diskUsage(join(path, name), signal);
  return bytes;
}
