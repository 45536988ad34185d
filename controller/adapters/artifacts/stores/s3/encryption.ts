import type { PutObjectRequest } from '@aws-sdk/client-s3';
import type { ArtifactAccess } from '@/controller/ports/artifact-store';
import type { S3Location } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';

/** As Argo derives a key, so that each can read what the other wrote. */
const ARGON2 = { t: 1, m: 64 * 1024, p: 4, dkLen: 32 };

/** What to send when an object is made, if the store keeps the key. */
export function storeEncryption({ encryptionOptions }: S3Location): Partial<PutObjectRequest> {
  const { enableEncryption, serverSideCustomerKeySecret, kmsKeyId, kmsEncryptionContext } = encryptionOptions ?? {};
  if (!enableEncryption) return {};
  if (serverSideCustomerKeySecret && kmsKeyId) {
    throw new HeadwayError('Invalid', 'encryptionOptions may have kmsKeyId or serverSideCustomerKeySecret, not both');
  }
  if (serverSideCustomerKeySecret) return {};
  if (!kmsKeyId) return { ServerSideEncryption: 'AES256' };
  return {
    ServerSideEncryption: 'aws:kms',
    SSEKMSKeyId: kmsKeyId,
    SSEKMSEncryptionContext: kmsEncryptionContext && Buffer.from(kmsEncryptionContext).toString('base64'),
  };
}

/** What to send with every request for an object, if we keep the key. */
export async function customerKey(
  { encryptionOptions, bucket }: S3Location,
  key: string,
  access: ArtifactAccess,
): Promise<Pick<PutObjectRequest, 'SSECustomerAlgorithm' | 'SSECustomerKey'>> {
  const secret = encryptionOptions?.enableEncryption && encryptionOptions.serverSideCustomerKeySecret;
  if (!secret) return {};
  const { argon2idAsync } = await import('@noble/hashes/argon2');
  const derived = await argon2idAsync(await access.secret(secret), bucket + key, ARGON2);
  return { SSECustomerAlgorithm: 'AES256', SSECustomerKey: Buffer.from(derived).toString('base64') };
}
