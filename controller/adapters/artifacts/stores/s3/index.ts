import { Readable } from 'node:stream';
import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateBucketCommand,
  CreateMultipartUploadCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  type GetObjectOutput,
  HeadBucketCommand,
  HeadObjectCommand,
  PutObjectCommand,
  paginateListObjectsV2,
  S3ServiceException,
  UploadPartCommand,
} from '@aws-sdk/client-s3';
import type { ArtifactAccess, Bucket, Upload } from '@/controller/ports/artifact-store';
import type { S3Location } from '@/lib/model/artifact';
import { md5Of, partsOf, requireRest, resuming, retrying } from '../streams';
import { clientForUploads, clientOf } from './client';
import { customerKey, storeEncryption } from './encryption';

function unlessAbsent(error: unknown): undefined {
  const isAbsent = error instanceof S3ServiceException && error.$metadata.httpStatusCode === 404;
  if (isAbsent && error.name !== 'NoSuchBucket') return undefined;
  throw error;
}

function bodyOf({ Body }: GetObjectOutput): Readable {
  return Body instanceof Readable ? Body : Readable.from([]);
}

export async function open(location: S3Location, access: ArtifactAccess): Promise<Bucket> {
  let client = await clientOf(location, access);
  const { bucket: Bucket } = location;
  const { signal } = access;
  const options = { abortSignal: signal };
  const objectAt = async (Key: string): Promise<{ Bucket: string | undefined; Key: string }> => ({
    Bucket,
    Key,
    ...(await customerKey(location, Key, access)),
  });
  let uploader: ReturnType<typeof clientForUploads> | undefined;
  let mustCreate = location.createBucketIfNotPresent != null;

  async function ensureBucket(): Promise<void> {
    if (!mustCreate) return;
    const exists = (): Promise<unknown> => client.send(new HeadBucketCommand({ Bucket }), options);
    const ObjectLockEnabledForBucket = location.createBucketIfNotPresent?.objectLocking || undefined;
    // Another step may create it at the same moment, so a refusal counts only if it is still not there.
    await exists().catch(() =>
      client
        .send(new CreateBucketCommand({ Bucket, ObjectLockEnabledForBucket }), options)
        .catch((error) => exists().catch(() => Promise.reject(error))),
    );
    mustCreate = false;
  }

  /** Object Lock takes nothing without a checksum, and every store knows this one. */
  async function checked<T>(part: Upload, request: (content: object) => Promise<T>): Promise<T> {
    const ContentMD5 = (await md5Of(part)).toString('base64');
    return retrying(signal, () => request({ Body: part.open(), ContentLength: part.size, ContentMD5 }));
  }

  async function putInParts(Key: string, parts: readonly Upload[]): Promise<void> {
    const object = await objectAt(Key);
    const creation = new CreateMultipartUploadCommand({ ...object, ...storeEncryption(location) });
    const upload = { ...object, UploadId: (await client.send(creation, options)).UploadId };
    try {
      const Parts: CompletedPart[] = [];
      for (const part of parts) {
        const PartNumber = Parts.length + 1;
        const { ETag } = await checked(part, (content) =>
          client.send(new UploadPartCommand({ ...upload, ...content, PartNumber }), options),
        );
        Parts.push({ ETag, PartNumber });
      }
      await client.send(new CompleteMultipartUploadCommand({ ...upload, MultipartUpload: { Parts } }), options);
    } catch (error) {
      await client.send(new AbortMultipartUploadCommand(upload)).catch(() => undefined);
      throw error;
    }
  }

  return {
    async list(key) {
      const names: string[] = [];
      const Prefix = key && `${key}/`;
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix }, options)) {
        for (const { Key = '' } of page.Contents ?? []) names.push(Key.slice(Prefix.length));
      }
      return names;
    },
    async get(key) {
      const object = await objectAt(key);
      const found = await client.send(new GetObjectCommand(object), options).catch(unlessAbsent);
      if (!found) return undefined;
      const rest = async (offset: number): Promise<Readable> => {
        const request = new GetObjectCommand({ ...object, Range: `bytes=${offset}-`, IfMatch: found.ETag });
        const part = await client.send(request, options);
        requireRest(part.ContentRange, offset);
        return bodyOf(part);
      };
      return { kind: 'file', size: found.ContentLength, stream: resuming(bodyOf(found), rest, signal) };
    },
    async put(key, upload) {
      await ensureBucket();
      uploader ??= clientForUploads(location, access);
      client = await uploader;
      const parts = partsOf(upload);
      if (parts.length > 1) return putInParts(key, parts);
      const object = { ...(await objectAt(key)), ...storeEncryption(location) };
      await checked(upload, (content) => client.send(new PutObjectCommand({ ...object, ...content }), options));
    },
    async versionOf(key) {
      const found = await client.send(new HeadObjectCommand(await objectAt(key)), options).catch(unlessAbsent);
      return found && `${found.ETag} ${found.VersionId ?? ''}`;
    },
    async delete(Key) {
      // AWS deletes a key that is not there without an error; Google's S3 endpoint answers 404.
      await client.send(new DeleteObjectCommand({ Bucket, Key }), options).catch(unlessAbsent);
    },
  };
}
