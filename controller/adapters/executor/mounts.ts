import { readlink } from 'node:fs/promises';
import { posix } from 'node:path';
import { errorCodeOf, isMissing, isWithin } from './files';

/** Linux's own limit on symlinks in one path. */
const MAX_LINKS = 40;

/** Maps `target` in the step's filesystem to `source` on the host. */
export interface Mount {
  readonly target: string;
  readonly source: string;
  readonly readOnly?: boolean;
}

function mountOf(mounts: readonly Mount[], path: string): Mount | undefined {
  return mounts
    .filter(({ target }) => isWithin(target, path))
    .reduce<Mount | undefined>(
      (best, each) => (best && best.target.length > each.target.length ? best : each),
      undefined,
    );
}

function sourceOf(mounts: readonly Mount[], path: string): string | undefined {
  const mount = mountOf(mounts, path);
  return mount && posix.join(mount.source, posix.relative(mount.target, path));
}

/**
 * Resolves a step's absolute path to a host path. Symlinks are resolved inside the mounts, so they cannot reach other
 * host files. The path need not exist; outside every mount the result is `undefined`.
 */
export async function resolveInMounts(mounts: readonly Mount[], path: string): Promise<string | undefined> {
  const ahead = path.split('/');
  let reached = '/';
  let links = 0;
  for (let part = ahead.shift(); part !== undefined; part = ahead.shift()) {
    const next = posix.join(reached, part);
    const link = await linkAt(sourceOf(mounts, next));
    if (link === undefined) {
      reached = next;
      continue;
    }
    if (++links > MAX_LINKS) throw new Error(`${path} leads through too many symbolic links`);
    if (link.startsWith('/')) reached = '/';
    ahead.unshift(...link.split('/'));
  }
  return sourceOf(mounts, reached);
}

/** The same for a path that must stay under `folder`, whatever `..` and links it holds. */
export async function resolveInFolder(folder: string, path: string): Promise<string> {
  return (await resolveInMounts([{ target: '/', source: folder }], path)) ?? folder;
}

async function linkAt(path: string | undefined): Promise<string | undefined> {
  if (path === undefined) return undefined;
  try {
    return await readlink(path);
  } catch (error) {
    if (isMissing(error) || errorCodeOf(error) === 'EINVAL') return undefined;
    throw error;
  }
}
