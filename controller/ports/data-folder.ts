import type { StorageUsage } from '@/lib/api/settings';

export interface DataFolder {
  readonly path: string;
  /** The history is in PostgreSQL. */
  readonly isHistoryElsewhere?: boolean;
  /** The disk space that its files take. */
  measure(signal: AbortSignal): Promise<StorageUsage['bytes']>;
}
