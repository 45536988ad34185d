// The helper may run as another user than the step does. shim/handover.go is the other side.
import { access, constants } from 'node:fs/promises';
import { dirname } from 'node:path';
import { textOf } from '@/controller/adapters/executor/file-names';
import { errorCodeOf, isMissing, readJsonFile } from '@/controller/adapters/executor/files';
import { resolveInFolder } from '@/controller/adapters/executor/mounts';
import { SHARED_DIR } from '../layout';
import type { Transfer } from './job';

function locate({ root, file }: Pick<Transfer, 'root' | 'file'>): Promise<string> {
  return resolveInFolder(root, file.slice(root.length));
}

/** Rejects if the path, or else the nearest folder above it, is not ours to write. */
async function requireWritable(path: string): Promise<void> {
  await access(path, constants.W_OK).catch((error) =>
    isMissing(error) ? requireWritable(dirname(path)) : Promise.reject(error),
  );
}

export async function destinationOf(transfer: Transfer): Promise<string> {
  try {
    const destination = await locate(transfer);
    await requireWritable(destination);
    return destination;
  } catch (error) {
    if (transfer.copy && errorCodeOf(error) === 'EACCES') return transfer.copy;
    throw error;
  }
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
