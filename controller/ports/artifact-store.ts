import type { Readable } from 'node:stream';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { ArtifactRepository } from '@/lib/model/artifact';
import type { RepositoryRef } from '@/lib/model/artifact-repository-ref';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { KeySelector } from '@/lib/model/objects';
import type { RunStatus } from '@/lib/model/run';

/** Idle timeout of a transfer. */
export const IDLE_MS = 120_000;

/** What a store may use on behalf of one namespace. */
export interface ArtifactAccess {
  secret(selector: KeySelector): Promise<string>;
  readonly outbound: OutboundSettings;
  /** For buckets: it also allows the repository's own host. Without it, `outbound` applies. */
  readonly bucketOutbound?: OutboundSettings;
  /** Where keys are kept that name no bucket. Only local mode has such a folder. */
  readonly folder?: string;
  /** Whether the bucket with these settings may be opened with this process's own cloud identity. */
  mayUseOwnIdentity(settings: object): boolean;
  readonly signal?: AbortSignal;
}

export interface FileContent {
  readonly kind: 'file';
  readonly stream: Readable;
  readonly size?: number;
}

export interface FolderContent {
  readonly kind: 'folder';
  /** Every file under it, by relative path. */
  readonly files: readonly string[];
}

export type Content = FileContent | FolderContent;

export interface Upload {
  readonly size: number;
  /** All of it, or the part from `start` up to `end`. It may be opened many times. */
  open(part?: { readonly start: number; readonly end: number }): Readable;
}

/** Objects by key. testing/contracts/bucket.ts is its contract. */
export interface Bucket {
  get(key: string): Promise<FileContent | undefined>;
  /** The rest of each key under `key/`. A key that ends in a slash marks a folder, so the rest may be empty. An empty `key` lists all. */
  list(key: string): Promise<string[]>;
  put(key: string, upload: Upload): Promise<void>;
  /** A text that changes when the object is replaced by different content. `undefined` if there is no such object. */
  versionOf(key: string): Promise<string | undefined>;
  /** That one object, if it is there. */
  delete(key: string): Promise<void>;
}

/** One thing at one address, such as a URL. It has the methods that make sense for it. */
export interface Remote {
  get?(): Promise<FileContent | undefined>;
  put?(upload: Upload): Promise<void>;
  /** Makes the folder `destination`. */
  clone?(destination: string): Promise<void>;
}

/** What each file in adapters/artifacts/stores exports as `open`. `settings` is the manifest's field of that name. */
export type OpenStore<Settings = never> = (settings: Settings, access: ArtifactAccess) => Promise<Bucket | Remote>;

export interface RepositoryChoice {
  /** The one that the run has settled on, if it has. */
  keptBy(status: RunStatus): ArtifactRepository | undefined;
  /** The one that a new run would get. It may be empty. */
  resolve(namespace: string, workflow: WorkflowSpec): Promise<RepositoryRef>;
}
