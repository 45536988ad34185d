import { hkdfSync } from 'node:crypto';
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

  async encrypt(data: T, ttlSeconds: number): Promise<string> {
    const { EncryptJWT } = await import('jose/jwt/encrypt');
    return new EncryptJWT({ data })
      .setProtectedHeader({ alg: 'dir', enc: 'A256GCM' })
      .setExpirationTime(new Date(this.clock.now() + ttlSeconds * 1000))
      .encrypt(this.key);
  }

  /** `undefined` if it is forged, or has expired. */
  async decrypt(encrypted: string | undefined): Promise<T | undefined> {
    const { jwtDecrypt } = await import('jose/jwt/decrypt');
    const options = { currentDate: new Date(this.clock.now()), keyManagementAlgorithms: ['dir'] };
    const decrypted = await jwtDecrypt<{ data: T }>(encrypted ?? '', this.key, options).catch(() => undefined);
    return decrypted?.payload.data;
  }
}
