import type { IncomingHttpHeaders } from 'node:http';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import OSS from 'ali-oss';
import { type ArtifactAccess, type Bucket, IDLE_MS, type Upload } from '@/controller/ports/artifact-store';
import type { OssLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord } from '@/lib/model/json';
import { OutboundAgent } from '../../outbound/agent';
import { requireOwnIdentity } from './identity';
import { md5Of, partsOf, requireRest, resuming, retrying, statusOf } from './streams';

/** The library takes a part only as a whole. */
const PART_BYTES = 4 * 1024 * 1024;
const PAGE_SIZE = 1000;
/** The finance cloud's endpoints are not named as their regions are. */
const REGION_IN_ENDPOINT = /^(?!.*finance)oss-([a-z]{2}-[a-z]+(?:-\d+)?)(?:-internal)?\.aliyuncs\.com$/;

type Keys = Pick<OSS.Options, 'accessKeyId' | 'accessKeySecret' | 'stsToken'>;

async function keysOf(location: OssLocation, access: ArtifactAccess): Promise<Keys> {
  const { accessKeySecret, secretKeySecret, securityToken, useSDKCreds } = location;
  if (useSDKCreds) {
    requireOwnIdentity('useSDKCreds', location, access);
    return (await import('../../cloud/alibaba')).alibabaKeys();
  }
  if (!accessKeySecret || !secretKeySecret) {
    throw new HeadwayError('Invalid', 'oss needs accessKeySecret and secretKeySecret, or useSDKCreds');
  }
  return {
    accessKeyId: (await access.secret(accessKeySecret)).trim(),
    accessKeySecret: (await access.secret(secretKeySecret)).trim(),
    stsToken: securityToken,
  };
}

async function clientOf(location: OssLocation, access: ArtifactAccess): Promise<OSS> {
  const { endpoint = '', bucket } = location;
  const url = endpoint.includes('://') ? endpoint : `https://${endpoint}`;
  if (!URL.canParse(url)) throw new HeadwayError('Invalid', `the OSS endpoint "${endpoint}" is not an address`);
  const agent = new OutboundAgent(access.bucketOutbound ?? access.outbound);
  const keys = await keysOf(location, access);
  const renewal = keys.stsToken && {
    refreshSTSToken: () => keysOf(location, access),
    refreshSTSTokenInterval: 300_000,
  };
  const { hostname } = new URL(url);
  // Alibaba closes signature version 1 to new buckets. Version 4 needs the region, for which Argo has no field.
  const region = REGION_IN_ENDPOINT.exec(hostname)?.[1];
  const signing = region && { authorizationV4: true, region };
  // An address has no subdomain for the bucket.
  const sldEnable = isIP(hostname) > 0;
  const options = { endpoint: url, bucket, sldEnable, timeout: IDLE_MS, agent, httpsAgent: agent };
  return new OSS({ ...keys, ...renewal, ...signing, ...options } as OSS.Options);
}

function unlessAbsent(error: unknown): undefined {
  if (statusOf(error) === 404 && isRecord(error) && error.code !== 'NoSuchBucket') return undefined;
  throw error;
}

export async function open(location: OssLocation, access: ArtifactAccess): Promise<Bucket> {
  const client = await clientOf(location, access);
  const { bucket = '' } = location;
  const { signal } = access;
  const headersOf = ({ res }: { res: OSS.NormalSuccessResponse }): IncomingHttpHeaders =>
    res.headers as IncomingHttpHeaders;
  let mustCreate = location.createBucketIfNotPresent === true;

  async function checked<T>(part: Upload, request: (bytes: Buffer, options: object) => Promise<T>): Promise<T> {
    signal?.throwIfAborted();
    const [bytes, digest] = [await buffer(part.open()), await md5Of(part)];
    return retrying(signal, () => request(bytes, { headers: { 'Content-MD5': digest.toString('base64') } }));
  }

  async function putInParts(key: string, parts: readonly Upload[]): Promise<void> {
    const { uploadId } = await client.initMultipartUpload(key);
    try {
      const done: { number: number; etag: string }[] = [];
      for (const part of parts) {
        const number = done.length + 1;
        const { etag } = await checked(part, (bytes, options) =>
          client.uploadPart(key, uploadId, number, bytes, 0, bytes.length, options),
        );
        done.push({ number, etag });
      }
      await client.completeMultipartUpload(key, uploadId, done);
    } catch (error) {
      await client.abortMultipartUpload(key, uploadId).catch(() => undefined);
      throw error;
    }
  }

  return {
    async list(key) {
      const prefix = key && `${key}/`;
      const names: string[] = [];
      for (let marker: string | undefined = ''; marker !== undefined; ) {
        // Version 4 signs an empty parameter without its "=", and the library with it, so none is sent.
        const query: OSS.ListObjectsQuery = {
          ...(prefix && { prefix }),
          ...(marker && { marker }),
          'max-keys': PAGE_SIZE,
        };
        const page = await client.list(query, {});
        names.push(...(page.objects ?? []).map(({ name }) => name.slice(prefix.length)));
        marker = page.isTruncated ? page.nextMarker : undefined;
      }
      return names;
    },
    async get(key) {
      const found = await client.getStream(key).catch(unlessAbsent);
      if (!found) return undefined;
      const { etag, 'content-length': length } = headersOf(found);
      const rest = async (offset: number): Promise<Readable> => {
        const part = await client.getStream(key, { headers: { Range: `bytes=${offset}-`, 'If-Match': etag } });
        requireRest(headersOf(part)['content-range'], offset);
        return part.stream;
      };
      return { kind: 'file', size: length ? Number(length) : undefined, stream: resuming(found.stream, rest, signal) };
    },
    async put(key, upload) {
      if (mustCreate && !(await client.getBucketInfo(bucket).catch(() => undefined))) await client.putBucket(bucket);
      mustCreate = false;
      const parts = partsOf(upload, PART_BYTES);
      if (parts.length > 1) await putInParts(key, parts);
      else await checked(upload, (bytes, options) => client.put(key, bytes, options));
    },
    async versionOf(key) {
      const found = await client.head(key).catch(unlessAbsent);
      return found && headersOf(found).etag;
    },
    async delete(key) {
      await client.delete(key);
    },
  };
}
