import { runApiPath } from '@/lib/format/paths';
import type { LogAddress, LogExcerpt, LogMatches } from '@/lib/views/logs';
import { api, fileUrl } from '../ui/api';

export interface LogSearch {
  readonly q: string;
  readonly regex: boolean;
}

export function fetchLogPage(
  { namespace, name, ...log }: LogAddress,
  range: { from?: number; count: number },
  signal?: AbortSignal,
): Promise<LogExcerpt> {
  return api(runApiPath({ namespace, name }, 'logs'), { query: { ...log, ...range }, signal });
}

export function fetchMatches(
  { namespace, name, ...log }: LogAddress,
  search: LogSearch & { next?: string },
  signal: AbortSignal,
): Promise<LogMatches> {
  return api(runApiPath({ namespace, name }, 'logs/search'), { query: { ...log, ...search }, signal });
}

export function downloadUrl({ namespace, name, ...log }: LogAddress): string {
  return fileUrl(runApiPath({ namespace, name }, 'logs/download'), log);
}
