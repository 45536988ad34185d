import type { Readable } from 'node:stream';
import type { S3Location } from '@/lib/model/artifact';
import type { KeySelector } from '@/lib/model/objects';
import type { NetworkGuard } from '../outbound/guard';

/** How long a store may stay silent before a transfer fails. */
export const IDLE_MS = 120_000;

/** What the stores may use on behalf of one namespace. */
export interface ArtifactAccess {
  secret(selector: KeySelector): Promise<string>;
  readonly guard: NetworkGuard;
  /** For S3, where it also lets the repository's own host through. Without it, `guard`. */
  readonly bucketGuard?: NetworkGuard;
  /** Where keys are kept that have no endpoint. Only local mode has such a folder. */
  readonly folder?: string;
  /** Whether a bucket that names no keys may be opened with this process's own AWS identity. */
  mayUseOwnIdentity(location: S3Location): boolean;
  readonly signal?: AbortSignal;
}

export interface FileContent {
  readonly kind: 'file';
  readonly stream: Readable;
  readonly size?: number;
}
