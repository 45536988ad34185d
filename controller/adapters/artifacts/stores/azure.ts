import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import {
  ContainerClient,
  RestError,
  type StoragePipelineOptions,
  StorageSharedKeyCredential,
} from '@azure/storage-blob';
import type { ArtifactAccess, Bucket } from '@/controller/ports/artifact-store';
import type { AzureLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { OutboundAgent } from '../../outbound/agent';
import { requireOwnIdentity } from './identity';
import { md5Of, partsOf, resuming } from './streams';

/** An account with a hierarchical namespace has a blob for each folder. We mark an empty folder in the same way. */
const FOLDER_MARK = { hdi_isfolder: 'true' };

/** Azure turns a backslash into a slash, so a private-use character stands for it. */
const BACKSLASH = '\uf75c';
const blobNameOf = (key: string): string => key.replaceAll('\\', BACKSLASH);

async function clientOf(location: AzureLocation, access: ArtifactAccess): Promise<ContainerClient> {
  const { endpoint = '', container = '', accountKeySecret, useSDKCreds } = location;
  const address = `${endpoint.replace(/\/+$/, '')}/${encodeURIComponent(container)}`;
  if (!/^https?:/.test(address) || !URL.canParse(address)) {
    throw new HeadwayError('Invalid', `the Azure endpoint "${endpoint}" must be a URL`);
  }
  const options = { agent: new OutboundAgent(access.bucketOutbound ?? access.outbound) } as StoragePipelineOptions;
  if (useSDKCreds) {
    requireOwnIdentity('useSDKCreds', location, access);
    return new ContainerClient(address, (await import('../../cloud/azure')).azureCredential, options);
  }
  if (!accountKeySecret) throw new HeadwayError('Invalid', 'azure needs accountKeySecret or useSDKCreds');
  const key = (await access.secret(accountKeySecret)).trim();
  if (/(^|[?&])sig=/.test(key)) return new ContainerClient(`${address}?${key.replace(/^\?/, '')}`, undefined, options);
  // An emulator has the account in its path, and Azure in its host name.
  const { hostname, pathname } = new URL(endpoint);
  const account = pathname.split('/')[1] || (hostname.split('.')[0] ?? '');
  return new ContainerClient(address, new StorageSharedKeyCredential(account, key), options);
}

function unlessAbsent(error: unknown): undefined {
  const isAbsent = error instanceof RestError && error.statusCode === 404;
  if (isAbsent && error.response?.headers.get('x-ms-error-code') !== 'ContainerNotFound') return undefined;
  throw error;
}

export async function open(location: AzureLocation, access: ArtifactAccess): Promise<Bucket> {
  const container = await clientOf(location, access);
  const options = { abortSignal: access.signal };
  const blobAt = (key: string): ReturnType<ContainerClient['getBlockBlobClient']> =>
    container.getBlockBlobClient(blobNameOf(key).replace(/\/$/, ''));
  const isFolder = ({ metadata }: { metadata?: Record<string, string> }): boolean => metadata?.hdi_isfolder === 'true';

  return {
    async list(key) {
      const prefix = key && `${blobNameOf(key)}/`;
      const names: string[] = [];
      for await (const blob of container.listBlobsFlat({ ...options, prefix, includeMetadata: true })) {
        names.push(blob.name.slice(prefix.length).replaceAll(BACKSLASH, '\\') + (isFolder(blob) ? '/' : ''));
      }
      if (names.length > 0 || !key) return names;
      const own = await blobAt(key).getProperties(options).catch(unlessAbsent);
      return own && isFolder(own) ? [''] : [];
    },
    async get(key) {
      const blob = blobAt(key);
      const found = await blob.getProperties(options).catch(unlessAbsent);
      if (!found || isFolder(found)) return undefined;
      const from = async (offset: number): Promise<Readable> => {
        const part = await blob.download(offset, undefined, { ...options, conditions: { ifMatch: found.etag } });
        return (part.readableStreamBody as Readable | undefined) ?? Readable.from([]);
      };
      return { kind: 'file', size: found.contentLength, stream: resuming(await from(0), from, access.signal) };
    },
    async put(key, upload) {
      const blob = blobAt(key);
      const ids: string[] = [];
      for (const part of upload.size > 0 ? partsOf(upload) : []) {
        const id = Buffer.from(randomUUID()).toString('base64');
        await blob.stageBlock(id, () => part.open(), part.size, {
          ...options,
          transactionalContentMD5: await md5Of(part),
        });
        ids.push(id);
      }
      await blob.commitBlockList(ids, { ...options, metadata: key.endsWith('/') ? FOLDER_MARK : undefined });
    },
    versionOf: async (key) => (await blobAt(key).getProperties(options).catch(unlessAbsent))?.etag,
    async delete(key) {
      await blobAt(key).deleteIfExists(options);
    },
  };
}
