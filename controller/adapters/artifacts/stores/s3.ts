import { addAbortSignal, Readable } from 'node:stream';
import {
  CreateBucketCommand,
  DeleteObjectCommand,
  GetObjectCommand,
  HeadBucketCommand,
  HeadObjectCommand,
  paginateListObjectsV2,
  S3Client,
  type S3ClientConfig,
  S3ServiceException,
} from '@aws-sdk/client-s3';
import { Upload } from '@aws-sdk/lib-storage';
import type { S3Location } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { type ArtifactAccess, type Bucket, IDLE_MS } from '../../../ports/artifact-store';
import { guardedLookup } from '../../outbound/guard';

const AWS_ENDPOINT = 's3.amazonaws.com';
const DEFAULT_REGION = 'us-east-1';
const REGION_IN_ENDPOINT =
  /(?:^|\.)s3[.-](?:[\w.]+\.)?([a-z]{2}(?:-[a-z]+)+-\d+)\.(?:vpce\.)?amazonaws\.com(?:\.cn)?(?::\d+)?$/;
const SMALLEST_PART_BYTES = 16 * 1024 * 1024;
const MAX_PARTS = 10_000;
const UNSUPPORTED = ['roleARN', 'encryptionOptions'];

// The SDK is bundled, so its advice about later versions of itself is nothing that a user can act on.
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED ??= 'true';

function endpointOf({ endpoint, insecure }: S3Location): URL {
  const url = `${insecure ? 'http' : 'https'}://${endpoint}`;
  if (!URL.canParse(url) || endpoint?.includes('://')) {
    throw new HeadwayError('Invalid', `the S3 endpoint "${endpoint}" must be a host and a port, with no scheme`);
  }
  return new URL(url);
}

/** AWS refuses a request that is signed for another region than its endpoint's. */
export function regionOf({ region, endpoint = '' }: S3Location): string {
  return region || (REGION_IN_ENDPOINT.exec(endpoint)?.[1] ?? DEFAULT_REGION);
}

async function identityOf(location: S3Location, access: ArtifactAccess): Promise<S3ClientConfig> {
  const { accessKeySecret, secretKeySecret, sessionTokenSecret } = location;
  if (accessKeySecret && secretKeySecret) {
    const credentials = {
      accessKeyId: (await access.secret(accessKeySecret)).trim(),
      secretAccessKey: (await access.secret(secretKeySecret)).trim(),
      sessionToken: sessionTokenSecret && (await access.secret(sessionTokenSecret)).trim(),
    };
    return { credentials };
  }
  const wantsOwn = location.useSDKCreds || location.endpoint?.endsWith('.amazonaws.com');
  if (wantsOwn && access.mayUseOwnIdentity(location)) return {};
  if (location.useSDKCreds) {
    throw new HeadwayError(
      'Forbidden',
      "useSDKCreds would use the server's own identity, which only the configured artifactRepository may",
    );
  }
  return { credentials: { accessKeyId: '', secretAccessKey: '' }, signer: { sign: async (request) => request } };
}

async function clientOf(location: S3Location, access: ArtifactAccess): Promise<S3Client> {
  const unsupported = UNSUPPORTED.find((field) => field in location);
  if (unsupported) throw new HeadwayError('Unsupported', `s3.${unsupported} is not supported`);
  const endpoint = endpointOf(location);
  const ca = location.caSecret && (await access.secret(location.caSecret));
  const agent = { lookup: guardedLookup(endpoint, access.bucketOutbound ?? access.outbound), keepAlive: false };
  return new S3Client({
    ...(location.endpoint === AWS_ENDPOINT
      ? { followRegionRedirects: true }
      : { endpoint: endpoint.href, forcePathStyle: true }),
    ...(await identityOf(location, access)),
    region: regionOf(location),
    // Many stores that speak S3 do not know the newer checksums.
    requestChecksumCalculation: 'WHEN_REQUIRED',
    responseChecksumValidation: 'WHEN_REQUIRED',
    requestHandler: {
      httpAgent: agent,
      httpsAgent: { ...agent, ca },
      connectionTimeout: IDLE_MS,
      socketTimeout: IDLE_MS,
    },
  });
}

function unlessAbsent(error: unknown): undefined {
  const isAbsent = error instanceof S3ServiceException && error.$metadata.httpStatusCode === 404;
  if (isAbsent && error.name !== 'NoSuchBucket') return undefined;
  throw error;
}

export async function open(location: S3Location, access: ArtifactAccess): Promise<Bucket> {
  const client = await clientOf(location, access);
  const { bucket: Bucket } = location;
  const options = { abortSignal: access.signal };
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

  return {
    async list(key) {
      const names: string[] = [];
      for await (const page of paginateListObjectsV2({ client }, { Bucket, Prefix: `${key}/` }, options)) {
        for (const { Key = '' } of page.Contents ?? []) names.push(Key.slice(key.length + 1));
      }
      return names;
    },
    async get(Key) {
      const found = await client.send(new GetObjectCommand({ Bucket, Key }), options).catch(unlessAbsent);
      const stream = found?.Body instanceof Readable ? found.Body : Readable.from([]);
      return found && { kind: 'file', size: found.ContentLength, stream };
    },
    async put(Key, upload) {
      await ensureBucket();
      const partSize = Math.max(SMALLEST_PART_BYTES, Math.ceil(upload.size / MAX_PARTS));
      const Body = access.signal ? addAbortSignal(access.signal, upload.open()) : upload.open();
      await new Upload({ client, params: { Bucket, Key, Body }, partSize, queueSize: 2 }).done();
    },
    async versionOf(Key) {
      const found = await client.send(new HeadObjectCommand({ Bucket, Key }), options).catch(unlessAbsent);
      return found && `${found.ETag} ${found.VersionId ?? ''}`;
    },
    async delete(Key) {
      // AWS deletes a key that is not there without an error; Google's S3 endpoint answers 404.
      await client.send(new DeleteObjectCommand({ Bucket, Key }), options).catch(unlessAbsent);
    },
  };
}
