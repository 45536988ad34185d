// Artifacts in and out of a step's files, the same in local mode and in a pod. Each has its whole location.
import { chmod, lstat, mkdir, mkdtemp, readdir, rename, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Artifact } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { describeFault, removeTree, unlessMissing } from '../executor/files';
import type { ArtifactAccess } from './access';
import { Unpacker } from './archive/unpacker';
import { describeLocation, hasLocation } from './locations';
import { fetchTo, storeFrom } from './stores/stores';

async function withScratch<T>(parent: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(parent, '.headway-'));
  try {
    return await work(folder);
  } finally {
    await removeTree(folder);
  }
}

/** Puts an input at `destination`, unpacked and with its mode. False if it is optional and not there. */
export async function loadArtifact(artifact: Artifact, destination: string, access: ArtifactAccess): Promise<boolean> {
  try {
    if (!hasLocation(artifact)) {
      if (artifact.optional) return false;
      throw new Error('it was not supplied');
    }
    await mkdir(dirname(destination), { recursive: true });
    // A folder that is there may be a file system of its own, and nothing can be moved in from another.
    const isFolder = (await lstat(destination).catch(unlessMissing))?.isDirectory();
    return await withScratch(isFolder ? destination : dirname(destination), async (scratch) => {
      const fetched = join(scratch, 'fetched');
      if (!(await fetchTo(artifact, fetched, access))) {
        if (artifact.optional) return false;
        throw new Error(`${describeLocation(artifact)} does not exist`);
      }
      const content = await unpacked(artifact, fetched, join(scratch, 'unpacked'));
      if (artifact.mode !== undefined) await setMode(content, artifact.mode & 0o777, artifact.recurseMode);
      await moveOver(content, destination);
      return true;
    });
  } catch (cause) {
    throw new Error(`input artifact "${artifact.name}": ${describeFault(cause)}`, { cause });
  }
}

/** Stores an output, archived as it asks. False if it is optional and not there. Archives are made in `scratchParent`. */
export async function saveArtifact(
  artifact: Artifact,
  source: string | undefined,
  access: ArtifactAccess,
  scratchParent = tmpdir(),
): Promise<boolean> {
  try {
    const stats = source === undefined ? undefined : await stat(source).catch(unlessMissing);
    if (source === undefined || !stats) {
      if (artifact.optional) return false;
      throw new Error(`${artifact.path}: no such file or directory`);
    }
    if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${artifact.path} is neither a file nor a folder`);
    if (artifact.archive?.none) await storeFrom(artifact, source, access);
    else
      await withScratch(scratchParent, async (scratch) =>
        storeFrom(artifact, await packed(artifact, source, scratch), access),
      );
    return true;
  } catch (cause) {
    throw new Error(`output artifact "${artifact.name}": ${describeFault(cause)}`, { cause });
  }
}

async function packed({ archive }: Artifact, source: string, scratch: string): Promise<string> {
  const file = join(scratch, 'archive');
  if (archive?.zip) await (await import('./archive/zip')).packZip(source, file);
  else await (await import('./archive/tar')).packTar(source, file, archive?.tar?.compressionLevel);
  return file;
}

/** As in Argo, a tarball is recognised unless `archive` says otherwise, and an archive of one entry becomes that entry. */
async function unpacked({ archive }: Artifact, fetched: string, folder: string): Promise<string> {
  if (archive?.none || (await stat(fetched)).isDirectory()) return fetched;
  const { isTarball, unpackTar } = await import('./archive/tar');
  if (!archive?.zip && !archive?.tar && !(await isTarball(fetched))) return fetched;
  await mkdir(folder);
  const unpacker = new Unpacker(folder);
  await (archive?.zip ? (await import('./archive/zip')).unpackZip : unpackTar)(fetched, unpacker);
  await unpacker.finish();
  const [only, ...others] = await readdir(folder, { withFileTypes: true });
  if (!only || others.length > 0) return folder;
  // It would be mounted, and a mount follows a link.
  if (only.isSymbolicLink()) throw new HeadwayError('Invalid', 'the archive holds nothing but a symbolic link');
  return join(folder, only.name);
}

async function setMode(path: string, mode: number, recurse = false): Promise<void> {
  const stats = await lstat(path);
  if (stats.isSymbolicLink()) return;
  if (recurse && stats.isDirectory())
    for (const name of await readdir(path)) await setMode(join(path, name), mode, true);
  await chmod(path, mode);
}

/** A folder that is there already, such as the root of a volume, keeps what the artifact does not replace. */
async function moveOver(content: string, destination: string): Promise<void> {
  const existing = await lstat(destination).catch(unlessMissing);
  if (!existing?.isDirectory() || !(await lstat(content)).isDirectory()) return rename(content, destination);
  for (const name of await readdir(content)) await moveOver(join(content, name), join(destination, name));
}
