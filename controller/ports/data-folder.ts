import type { StorageUsage } from '@/lib/api/settings';

export interface DataFolder {
  readonly path: string;
  readonly isHistoryInPostgres?: boolean;
  /** The disk space that its files take. */
  measure(signal: AbortSignal): Promise<StorageUsage['bytes']>;
}
