// The helper may run as another user than the step does. shim/handover.go is the other side.
import { dirname } from 'node:path';
import { textOf } from '@/controller/adapters/executor/file-names';
import { readJsonFile } from '@/controller/adapters/executor/files';
import { resolveInFolder } from '@/controller/adapters/executor/mounts';
import { SHARED_DIR } from '../layout';
import type { Transfer } from './job';

export function locate({ root, file }: Pick<Transfer, 'root' | 'file'>): Promise<string> {
  return resolveInFolder(root, file.slice(root.length));
}

/** The shim's copy if it made one, with the modes that the step gave its files. */
export async function sourceOf(transfer: Transfer): Promise<{ source: string; modes?: Map<string, number> }> {
  const { copy } = transfer;
  const listed = copy && readJsonFile<Record<string, number>>(`${dirname(copy)}.modes`);
  if (!listed) return { source: await locate(transfer) };
  const nameOf = (hex: string): string => textOf(Buffer.from(hex, 'hex')).replace(/^\.$/, '');
  return {
    source: await locate({ root: SHARED_DIR, file: copy }),
    modes: new Map(Object.entries(listed).map(([hex, mode]) => [nameOf(hex), mode])),
  };
}
