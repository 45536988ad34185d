// Node's own `rm` starts on all of a folder's files at once, and a large folder then stalls the server.
import { chmod, lstat, readdir, rmdir, unlink } from 'node:fs/promises';
import pLimit from 'p-limit';
import { isMissing, unlessMissing } from './files';

const CALLS_AT_ONCE = 32;
const OWNER_RIGHTS = 0o700;

/**
 * Removes a tree that a step made, read-only folders included. Links are never followed. It removes all that it can,
 * and only then throws the first failure.
 */
export async function removeTree(root: string): Promise<void> {
  const inTurn = pLimit(CALLS_AT_ONCE);
  let failure: unknown;
  const attempt = <T>(call: () => Promise<T>): Promise<T | undefined> =>
    inTurn(call).catch((error): undefined => {
      if (!isMissing(error)) failure ??= error;
    });

  async function remove(path: Buffer): Promise<void> {
    const stats = await attempt(() => lstat(path));
    if (!stats) return;
    if (!stats.isDirectory()) return attempt(() => unlink(path));
    if ((stats.mode & OWNER_RIGHTS) !== OWNER_RIGHTS) await attempt(() => chmod(path, OWNER_RIGHTS));
    // A name need not be UTF-8, and Latin-1 holds any bytes.
    const names = (await attempt(() => readdir(path, 'latin1'))) ?? [];
    const removeChild = (name: string): Promise<void> =>
      remove(Buffer.concat([path, Buffer.from(`/${name}`, 'latin1')]));
    for (let at = 0; at < names.length; at += CALLS_AT_ONCE)
      await Promise.all(names.slice(at, at + CALLS_AT_ONCE).map(removeChild));
    await attempt(() => rmdir(path));
  }

  await remove(Buffer.from(root));
  if (failure && (await lstat(root).catch(unlessMissing))) throw failure;
}
