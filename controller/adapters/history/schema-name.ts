import { sha256 } from '@/controller/base/digest';

const MAX_IDENTIFIER_BYTES = 63;
const DIGEST_LENGTH = 12;

/** Each controller has its own schema, or it would mark the others' runs as deleted. */
export function schemaOf(clusterName = 'default', instanceId?: string): string {
  const name = ['headway', clusterName, instanceId].filter(Boolean).join('_');
  if (Buffer.byteLength(name) <= MAX_IDENTIFIER_BYTES) return name;
  // PostgreSQL cuts a long name short without an error, which could give two controllers one schema.
  const digest = sha256(name, DIGEST_LENGTH);
  return `${name.replace(/[^ -~]/g, '').slice(0, MAX_IDENTIFIER_BYTES - DIGEST_LENGTH - 1)}_${digest}`;
}
