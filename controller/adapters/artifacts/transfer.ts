// Artifacts in and out of a step's files, the same in local mode and in a pod. Each has its whole location.

import { createWriteStream } from 'node:fs';
import { chmod, lstat, mkdir, mkdtemp, rename, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Artifact, ArtifactLocation } from '@/lib/model/artifact';
import { hasLocation, storeOf } from '@/lib/model/artifact-location';
import { HeadwayError } from '@/lib/model/errors';
import type { ArtifactAccess, Content } from '../../ports/artifact-store';
import { bytesOf, namesIn, walk } from '../executor/file-names';
import { describeFault, unlessMissing } from '../executor/files';
import { removeTree } from '../executor/remove-tree';
import { Unpacker } from './archive/unpacker';
import { download, keyIn, readKey, upload, uploadOfFile } from './bucket';
import { describeLocation } from './locations';
import { openStore } from './stores';

async function withScratch<T>(parent: string, work: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(parent, '.headway-'));
  try {
    return await work(folder);
  } finally {
    await removeTree(folder);
  }
}

/** What is stored at a location or, with `path`, inside the folder that is stored there. */
export async function readArtifact(
  location: ArtifactLocation,
  access: ArtifactAccess,
  path?: string,
): Promise<Content | undefined> {
  const ref = storeOf(location);
  if (!ref) return undefined;
  const store = await openStore(ref, access);
  if ('list' in store) return readKey(store, keyIn(ref, path));
  if (!store.get) throw new HeadwayError('Unsupported', `a ${ref.name} artifact cannot be downloaded`);
  return path ? undefined : store.get();
}

/** Makes `destination`, a file or a folder. False if nothing is stored there. */
async function fetchTo(location: ArtifactLocation, destination: string, access: ArtifactAccess): Promise<boolean> {
  const ref = storeOf(location);
  const store = ref && (await openStore(ref, access));
  if (store && 'list' in store) return download(store, keyIn(ref), destination);
  if (store?.clone) return store.clone(destination).then(() => true);
  const file = await store?.get?.();
  if (file) await pipeline(file.stream, createWriteStream(destination));
  return file !== undefined;
}

async function storeFrom(location: ArtifactLocation, source: string, access: ArtifactAccess): Promise<string[]> {
  const ref = storeOf(location);
  const store = ref && (await openStore(ref, access));
  if (store && 'list' in store) return upload(store, keyIn(ref), source);
  if (!store?.put) throw new HeadwayError('Invalid', `an output cannot be stored in ${ref?.name}`);
  const [file] = await walk(source);
  if (!file?.stats.isFile()) throw new HeadwayError('Invalid', 'a folder must be archived to be sent to a URL');
  await store.put(uploadOfFile(file));
  return [];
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

interface SaveOptions {
  /** Where archives are made. */
  readonly scratchParent?: string;
  /** By relative path, the permissions to archive in place of the files' own. */
  readonly modes?: ReadonlyMap<string, number>;
}

/** Stores an output, archived as it asks, and gives the keys that it wrote. Nothing if it is optional and not there. */
export async function saveArtifact(
  artifact: Artifact,
  source: string | undefined,
  access: ArtifactAccess,
  { scratchParent = tmpdir(), modes }: SaveOptions = {},
): Promise<string[] | undefined> {
  try {
    const stats = source === undefined ? undefined : await stat(source).catch(unlessMissing);
    if (source === undefined || !stats) {
      if (artifact.optional) return undefined;
      throw new Error(`${artifact.path}: no such file or directory`);
    }
    if (!stats.isFile() && !stats.isDirectory()) throw new Error(`${artifact.path} is neither a file nor a folder`);
    if (artifact.archive?.none) return await storeFrom(artifact, source, access);
    return await withScratch(scratchParent, async (scratch) =>
      storeFrom(artifact, await packed(artifact, source, scratch, modes), access),
    );
  } catch (cause) {
    // The step knows the file by its own path, not by ours.
    const reason =
      source && artifact.path ? describeFault(cause).split(source).join(artifact.path) : describeFault(cause);
    throw new Error(`output artifact "${artifact.name}": ${reason}`, { cause });
  }
}

async function packed(
  { archive }: Artifact,
  source: string,
  scratch: string,
  modes: SaveOptions['modes'],
): Promise<string> {
  const file = join(scratch, 'archive');
  const entries = await walk(source);
  for (const { name, stats } of entries)
    stats.mode = (stats.mode & ~0o777) | ((modes?.get(name) ?? stats.mode) & 0o777);
  if (archive?.zip) await (await import('./archive/zip')).packZip(source, entries, file);
  else await (await import('./archive/tar')).packTar(source, entries, file, archive?.tar?.compressionLevel);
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
  const [only, ...others] = await namesIn(folder);
  if (!only || others.length > 0) return folder;
  // It would be mounted, and a mount follows a link.
  if ((await lstat(bytesOf(join(folder, only)))).isSymbolicLink()) {
    throw new HeadwayError('Invalid', 'the archive holds nothing but a symbolic link');
  }
  return join(folder, only);
}

async function setMode(root: string, mode: number, recurse = false): Promise<void> {
  if (!recurse) return chmod(bytesOf(root), mode);
  // Children first, since the mode may close a folder to us.
  for (const { path, stats } of (await walk(root)).reverse()) if (!stats.isSymbolicLink()) await chmod(path, mode);
}

/** A folder that is there already, such as the root of a volume, keeps what the artifact does not replace. */
async function moveOver(content: string, destination: string): Promise<void> {
  const [from, to] = [bytesOf(content), bytesOf(destination)];
  const existing = await lstat(to).catch(unlessMissing);
  if (!existing?.isDirectory() || !(await lstat(from)).isDirectory()) return rename(from, to);
  for (const name of await namesIn(content)) await moveOver(join(content, name), join(destination, name));
}
