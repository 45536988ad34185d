import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { StoragePart, StorageUsage } from '@/lib/api/settings';
import { formatBytes, formatDuration, plural } from '@/lib/format/quantities';
import { api } from '../ui/api';
import { ProgressBar } from '../ui/progress-bar';
import { Section } from '../ui/section';
import { ErrorState, Skeleton } from '../ui/states';

const PARTS: readonly (readonly [StoragePart, string])[] = [
  ['database', 'Database'],
  ['steps', 'Steps’ logs and files'],
  ['artifacts', 'Artifacts'],
  ['volumes', 'Volumes'],
  ['other', 'Other files'],
];
const EXAMPLE = 'retention:\n  maxAge: 30d\n  maxRuns: 10000';

export function StorageSection(): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['storage'],
    queryFn: ({ signal }) => api<StorageUsage>('/api/headway/storage', { signal }),
  });
  if (error) return <ErrorState title="The data folder could not be measured" error={error} />;
  if (!data) return <Skeleton className="h-48" />;
  const total = Object.values(data.bytes).reduce((sum, bytes) => sum + bytes);
  return (
    <Section title="Data folder" aside={formatBytes(total)}>
      <div className="space-y-3 p-4">
        <p className="font-mono text-xs text-muted wrap-anywhere">{data.path}</p>
        <ul className="space-y-1.5">
          {PARTS.filter(([part]) => data.bytes[part] > 0).map(([part, label]) => (
            <li key={part} className="grid grid-cols-[10rem_1fr_4rem] items-center gap-3">
              {label}
              <ProgressBar label={label} done={data.bytes[part]} total={total} />
              <span className="text-right tabular-nums">{formatBytes(data.bytes[part])}</span>
            </li>
          ))}
        </ul>
        {data.inPostgres && <p className="text-muted">The history is in PostgreSQL, and is not counted here.</p>}
      </div>
      <div className="space-y-2 border-t p-4">
        <p>{describeLimits(data.limits)}</p>
        <p className="text-muted">
          To bound the folder, set either limit in the file that <code>--config</code> names, and restart. Ended runs
          beyond it are deleted with their logs and artifacts.
        </p>
        <pre className="rounded-md bg-sunken px-3 py-2 font-mono text-xs">{EXAMPLE}</pre>
      </div>
    </Section>
  );
}

function describeLimits({ archiveTtlMs, maxAgeMs, maxRuns }: StorageUsage['limits']): string {
  const limits = [
    maxAgeMs && `Runs are deleted ${formatDuration(maxAgeMs)} after they end.`,
    maxRuns && `Only the newest ${plural(maxRuns, 'ended run is', 'ended runs are')} kept.`,
    archiveTtlMs && `Runs whose Workflow has been deleted are kept for ${formatDuration(archiveTtlMs)}.`,
  ];
  return (
    limits.filter(Boolean).join(' ') || 'No limit is set, so ended runs stay in the history until you delete them.'
  );
}
