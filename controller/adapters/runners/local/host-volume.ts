// A `hostPath` volume gives a step the user's own files, so it must lie under a folder that the config allows.
import { existsSync } from 'node:fs';
import { appendFile, mkdir, realpath, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Volume } from '@/lib/model/pod';
import { isWithin } from '../../executor/files';

/** Links are followed as far as the path exists. */
async function realPathOf(path: string): Promise<string> {
  return existsSync(path) ? realpath(path) : join(await realPathOf(dirname(path)), basename(path));
}

/** Asked before each mount, since a step may have put a link in the path. */
export async function allowedHostPath(volume: string, path: string, allowed: readonly string[]): Promise<string> {
  const real = await realPathOf(resolve('/', path));
  for (const folder of allowed) if (isWithin(await realPathOf(resolve(folder)), real)) return real;
  throw new Error(
    `volume '${volume}': the hostPath ${real} is not allowed; list it, or a folder above it, in the config's local.hostPaths`,
  );
}

export async function prepareHostPath(
  volume: string,
  { path, type = '' }: NonNullable<Volume['hostPath']>,
  allowed: readonly string[],
): Promise<void> {
  const real = await allowedHostPath(volume, path, allowed);
  if (!existsSync(real)) {
    if (type === 'FileOrCreate') await appendFile(real, '', { flag: 'wx' });
    else if (type === '' || type === 'DirectoryOrCreate') await mkdir(real, { recursive: true });
    else throw new Error(`volume '${volume}': the hostPath ${path} does not exist`);
  }
  const stats = await stat(real);
  if ((type.startsWith('Directory') && !stats.isDirectory()) || (type.startsWith('File') && !stats.isFile())) {
    throw new Error(`volume '${volume}': the hostPath ${path} is not of the type ${type}`);
  }
}
