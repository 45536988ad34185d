// A sandbox's root is a folder of the step's own, with the host's system folders mounted read-only in it. When a step
// has to write under one of those, the folder is "opened": mounted at /.host instead, and rebuilt from links in the root.
// Unlike an overlay, this needs no recent bubblewrap, no recent kernel and no rights.
import { existsSync } from 'node:fs';
import { copyFile, lstat, mkdir, readdir, readlink, symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { errorCodeOf, isWithin } from '@/controller/adapters/executor/files';
import type { HostView } from './host-view';

const MIRROR = '/.host';

export interface Wants {
  /** Paths at which something is mounted, or that must be a folder. */
  readonly places: readonly string[];
  /** Paths that the step may write and that are read afterwards. What the host has there is copied in. */
  readonly outputs: readonly string[];
}

function openedFolders({ visible }: HostView, { places, outputs }: Wants): string[] {
  return visible.filter((folder) => [...places, ...outputs].some((path) => isWithin(folder, path)));
}

/** The arguments for bubblewrap that show the host. */
export function hostArguments(view: HostView, wants: Wants): string[] {
  const opened = openedFolders(view, wants);
  const show = (prefix: string, isMounted: (path: string) => boolean): string[] => [
    ...view.visible.filter(isMounted).flatMap((path) => ['--ro-bind', path, prefix + path]),
    ...view.hidden.filter(isMounted).flatMap((path) => ['--tmpfs', prefix + path]),
  ];
  return [
    ...show('', (path) => !opened.some((folder) => isWithin(folder, path))),
    ...(opened.length > 0 ? show(MIRROR, () => true) : []),
    ...view.tools.flatMap((path) => ['--ro-bind-try', path, path]),
  ];
}

export async function buildRoot(root: string, view: HostView, wants: Wants): Promise<void> {
  const opened = openedFolders(view, wants);
  for (const prefix of opened.length > 0 ? ['', MIRROR] : ['']) {
    await mkdir(join(root, prefix), { recursive: true });
    await Promise.all(view.links.map(({ path, target }) => symlink(target, join(root, prefix, path))));
  }
  const ways = [...wants.places, ...wants.outputs, ...view.tools, ...view.hidden];

  async function rebuild(path: string): Promise<void> {
    const own = join(root, path);
    const isOutput = wants.outputs.some((output) => isWithin(output, path));
    if (!isOutput && !ways.some((way) => isWithin(path, way))) return symlink(MIRROR + path, own);
    const stats = await lstat(path);
    if (stats.isSymbolicLink()) return symlink(await readlink(path), own);
    if (stats.isFile()) return copyFile(path, own);
    if (!stats.isDirectory()) return;
    await mkdir(own);
    if (view.hidden.includes(path)) return;
    await Promise.all((await readdir(path)).map((name) => rebuild(join(path, name)).catch(unlessForbidden)));
  }

  await Promise.all(opened.filter((folder) => existsSync(folder)).map(rebuild));
}

/** What we may not read, the step could not have read either. */
function unlessForbidden(error: unknown): void {
  if (errorCodeOf(error) !== 'EACCES') throw error;
}
