// Moves bytes to and from a location, whatever its kind. The heavy drivers are loaded when they are first used.
import { createWriteStream } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ArtifactLocation, S3Location } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import type { ArtifactAccess, FileContent } from '../access';
import { type Bucket, download, upload } from './bucket';
import { folderBucket } from './folder';
import { cloneGit } from './git';
import { getHttp, putHttp } from './http';

export interface FolderContent {
  readonly kind: 'folder';
  /** Every file under it, by relative path. */
  readonly files: readonly string[];
}

export type Content = FileContent | FolderContent;

async function bucketOf(s3: S3Location, access: ArtifactAccess): Promise<Bucket> {
  if (s3.endpoint) return (await import('./s3')).s3Bucket(s3, access);
  if (access.folder) return folderBucket(access.folder);
  throw new HeadwayError('Invalid', 'there is nowhere to keep artifacts: configure an artifactRepository');
}

function keyOf({ key = '' }: S3Location, path = ''): string {
  const parts = `${key}/${path}`.split('/').filter((part) => part !== '' && part !== '.');
  if (parts.length === 0 || parts.includes('..'))
    throw new HeadwayError('Invalid', `"${parts.join('/')}" is not a valid key`);
  return parts.join('/');
}

/** What is stored at a location or, with `path`, inside the folder that is stored there. */
export async function read(
  location: ArtifactLocation,
  access: ArtifactAccess,
  path?: string,
): Promise<Content | undefined> {
  const { s3, git } = location;
  if (git) throw new HeadwayError('Unsupported', 'a git artifact cannot be downloaded');
  if (!s3) return path ? undefined : readFile(location, access);
  const bucket = await bucketOf(s3, access);
  const file = await bucket.get(keyOf(s3, path));
  const names = file ? [] : await bucket.list(keyOf(s3, path));
  return names.length === 0
    ? file
    : { kind: 'folder', files: names.filter((name) => name !== '' && !name.endsWith('/')) };
}

async function readFile({ raw, http }: ArtifactLocation, access: ArtifactAccess): Promise<FileContent | undefined> {
  if (http) return getHttp(http, access);
  if (!raw) return undefined;
  const data = Buffer.from(raw.data);
  return { kind: 'file', stream: Readable.from([data]), size: data.length };
}

/** Makes `destination`, a file or a folder. False if nothing is stored there. */
export async function fetchTo(
  location: ArtifactLocation,
  destination: string,
  access: ArtifactAccess,
): Promise<boolean> {
  const { s3, git } = location;
  if (s3) return download(await bucketOf(s3, access), keyOf(s3), destination);
  if (git) return cloneGit(git, destination, access).then(() => true);
  const file = await readFile(location, access);
  if (file) await pipeline(file.stream, createWriteStream(destination));
  return file !== undefined;
}

export async function storeFrom({ s3, http }: ArtifactLocation, source: string, access: ArtifactAccess): Promise<void> {
  if (s3) return upload(await bucketOf(s3, access), keyOf(s3), source);
  if (http) return putHttp(http, source, access);
  throw new HeadwayError('Invalid', 'an output can only be stored in s3 or at an http URL');
}

/** Only a bucket can delete; what was sent to a URL stays there. */
export async function remove({ s3 }: ArtifactLocation, access: ArtifactAccess): Promise<void> {
  if (s3) await (await bucketOf(s3, access)).remove(keyOf(s3));
}
