import { hkdfSync } from 'node:crypto';
import { EncryptJWT, jwtDecrypt } from 'jose';
import type { Clock } from '@/controller/base/clock';

/** Encrypts and authenticates data that the browser holds. Every replica with the secret can decrypt it. */
export class TokenCipher<T extends object> {
  private readonly key: Uint8Array;

  constructor(
    secret: string,
    purpose: string,
    private readonly clock: Clock,
  ) {
    this.key = new Uint8Array(hkdfSync('sha256', secret, '', `headway ${purpose}`, 32));
  }

  encrypt(data: T, ttlSeconds: number): Promise<string> {
    return new EncryptJWT({ data })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setExpirationTime(new Date(this.clock.now() + ttlSeconds * 1000))
      .encrypt(this.key);
  }

  /** `undefined` if it is forged, or has expired. */
  async decrypt(encrypted: string | undefined): Promise<T | undefined> {
    const options = { currentDate: new Date(this.clock.now()), keyManagementAlgorithms: ['dir'] };
    const decrypted = await jwtDecrypt<{ data: T }>(encrypted ?? '', this.key, options).catch(() => undefined);
    return decrypted?.payload.data;
  }
}
