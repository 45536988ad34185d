import type { StringMap } from '@/lib/model/objects';

/** Kubernetes keeps a Secret's values in base64. */
export function secretText(secret: { readonly data?: StringMap } | undefined, key: string): string | undefined {
  const value = secret?.data?.[key];
  return value && Buffer.from(value, 'base64').toString();
}
