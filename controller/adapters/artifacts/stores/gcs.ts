import { pipeline } from 'node:stream/promises';
import { type File, IdempotencyStrategy, Storage, type StorageOptions } from '@google-cloud/storage';
import { type ArtifactAccess, type Bucket, IDLE_MS } from '@/controller/ports/artifact-store';
import type { GcsLocation } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
// For its setting that keeps the metadata server's requests off a proxy.
import '../../cloud/google';
import { requireOwnIdentity } from './identity';
import { md5Of, resuming, retrying, statusOf } from './streams';

/** Below this, one request does. */
const RESUMABLE_BYTES = 8 * 1024 * 1024;

/** Only the account and its key are taken: other kinds of key file can name a program to run or a file to send. */
function accountOf(text: string): StorageOptions {
  try {
    const { client_email, private_key, project_id } = JSON.parse(text);
    if (client_email && private_key) return { projectId: project_id, credentials: { client_email, private_key } };
  } catch {
    // The parser's message would quote the secret.
  }
  throw new HeadwayError('Invalid', "serviceAccountKeySecret does not hold a service account's JSON key");
}

function unlessAbsent(error: unknown): undefined {
  if (statusOf(error) === 404) return undefined;
  throw error;
}

export async function open(location: GcsLocation, access: ArtifactAccess): Promise<Bucket> {
  const { bucket: name = '', serviceAccountKeySecret: secret } = location;
  if (!secret?.name) requireOwnIdentity('gcs without serviceAccountKeySecret', location, access);
  // As Google's other clients read it. This one would leave out the API's path.
  const emulator = process.env.STORAGE_EMULATOR_HOST?.replace(/^(?!https?:)/, 'http://');
  const storage = new Storage({
    ...(secret?.name && accountOf(await access.secret(secret))),
    apiEndpoint: emulator,
    timeout: IDLE_MS,
    retryOptions: { idempotencyStrategy: IdempotencyStrategy.RetryAlways },
  });
  if (emulator) storage.baseUrl = `${emulator}/storage/v1`;
  const bucket = storage.bucket(name);
  const metadataOf = async (key: string): Promise<File['metadata'] | undefined> =>
    (await bucket.file(key).getMetadata().catch(unlessAbsent))?.[0];

  return {
    async list(key) {
      const prefix = key && `${key}/`;
      const [files] = await bucket.getFiles({ prefix });
      return files.map((file) => file.name.slice(prefix.length));
    },
    async get(key) {
      const found = await metadataOf(key);
      if (!found) return undefined;
      const file = bucket.file(key, { generation: found.generation });
      // What was stored with gzip comes unpacked, so its size is unknown and no part of it can be asked for.
      if (found.contentEncoding === 'gzip') return { kind: 'file', stream: file.createReadStream() };
      const first = file.createReadStream({ validation: found.md5Hash ? 'md5' : false });
      const stream = resuming(first, async (start) => file.createReadStream({ start }), access.signal);
      return { kind: 'file', size: Number(found.size), stream };
    },
    async put(key, upload) {
      // The server checks it. The library's own check is in JavaScript, and slow.
      const metadata = { md5Hash: (await md5Of(upload)).toString('base64') };
      const options = { metadata, resumable: upload.size > RESUMABLE_BYTES, validation: false };
      const { signal } = access;
      await retrying(signal, () => pipeline(upload.open(), bucket.file(key).createWriteStream(options), { signal }));
    },
    versionOf: async (key) => (await metadataOf(key))?.generation?.toString(),
    async delete(key) {
      await bucket.file(key).delete({ ignoreNotFound: true });
    },
  };
}
