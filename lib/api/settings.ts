/** An entry of the config's `links`. */
export interface ConfigLink {
  readonly name: string;
  readonly scope: string;
  readonly url: string;
  readonly target?: string;
}

/** An entry of the config's `columns`. */
export interface ConfigColumn {
  readonly name: string;
  readonly type: 'label' | 'annotation';
  readonly key: string;
}

/** How local mode runs steps. */
export interface RuntimeStatus {
  readonly runtime: 'container' | 'sandbox' | 'process';
  /** Whether the user has chosen it, by `flag` or `saved` in the data folder. A step in its image needs no choice. */
  readonly choice: 'flag' | 'saved' | 'needed' | 'unneeded';
  /** Why a better runtime that is installed was not taken. */
  readonly problems: readonly string[];
}

export type StoragePart = 'database' | 'steps' | 'artifacts' | 'volumes' | 'other';

/** What the data folder holds, and the settings that bound it. */
export interface StorageUsage {
  readonly path: string;
  readonly bytes: Readonly<Record<StoragePart, number>>;
  /** The history is in PostgreSQL, and so is not counted. */
  readonly inPostgres: boolean;
  readonly limits: { readonly archiveTtlMs?: number; readonly maxAgeMs?: number; readonly maxRuns?: number };
}

/** What every page needs to know of the server. */
export interface DashboardSettings {
  readonly mode: 'local' | 'cluster' | 'attach';
  /** Where a manifest that names no namespace goes. */
  readonly namespace: string;
  /** Unset when the server asks nobody to sign in. */
  readonly user?: string;
  /** Unset when they differ by namespace and kind. */
  readonly rights?: 'all' | 'read-only';
  /** Whether Flyte's TaskActions are shown. */
  readonly flyte?: boolean;
  readonly links: readonly ConfigLink[];
  readonly columns: readonly ConfigColumn[];
}

export interface Example {
  /** Its file's name, without the extension. */
  readonly name: string;
  readonly title: string;
  readonly description: string;
  readonly text: string;
}
