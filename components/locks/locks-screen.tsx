'use client';
import { LockOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { runPath } from '@/lib/format/paths';
import { formatCount } from '@/lib/format/quantities';
import { type LockParty, type LockRef, type LockState, lockKey } from '@/lib/model/waits';
import type { Status } from '@/lib/views/status';
import { foreignPartyName } from '@/lib/views/waits';
import { useLiveValue } from '../live/use-topic';
import { useSettings } from '../shell/settings';
import { Badge } from '../ui/badge';
import { MiddleTruncate } from '../ui/middle-truncate';
import { Link } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { ProgressBar } from '../ui/progress-bar';
import { EmptyState, ErrorState, Notice, Skeleton } from '../ui/states';
import { StatusGlyph } from '../ui/status';

const MAX_PARTIES_SHOWN = 50;

export function LocksScreen(): ReactNode {
  const { value: locks, fault } = useLiveValue('locks', {});
  const { mode } = useSettings();
  const inUse = locks?.filter(({ holders, queue }) => holders.length + queue.length > 0);
  return (
    <>
      <PageHeader title="Locks" />
      <div className="flex flex-1 flex-col overflow-y-auto">
        {inUse?.length === 0 ? (
          <EmptyState icon={LockOpen} help="locks" title={mode === 'attach' ? 'No locks to show' : 'No lock is in use'}>
            {mode === 'attach'
              ? 'Argo’s own controller keeps the queues for locks. A run’s page says which lock it waits for.'
              : 'Mutexes, semaphores and parallelism limits appear here while a run holds them or waits for them.'}
          </EmptyState>
        ) : (
          <div className="mx-auto w-full max-w-4xl space-y-4 p-4 md:py-6">
            {fault && <ErrorState title="The locks could not be listed" error={fault} />}
            {inUse
              ?.toSorted((a, b) => lockKey(a.lock).localeCompare(lockKey(b.lock)))
              .map((state) => <LockCard key={lockKey(state.lock)} state={state} />) ?? <Skeleton className="h-32" />}
          </div>
        )}
      </div>
    </>
  );
}

function titleOf(lock: LockRef): string {
  if (lock.kind === 'parallelism') return 'Running workflows';
  return lock.kind === 'semaphore' ? `${lock.name}/${lock.key}` : lock.name;
}

function LockCard({ state: { lock, limit, problem, holders, queue } }: { state: LockState }): ReactNode {
  const held = `${formatCount(holders.length)} of ${formatCount(limit)} held`;
  return (
    <section aria-label={titleOf(lock)} className="card">
      <div className="flex flex-wrap items-center gap-2 border-b px-4 py-3">
        <h2 className="font-semibold wrap-anywhere">{titleOf(lock)}</h2>
        <Badge>{lock.kind === 'database' ? `database ${lock.type}` : lock.kind}</Badge>
        <span className="mr-auto text-muted">{lock.namespace || 'all namespaces'}</span>
        <ProgressBar
          label="Held"
          done={holders.length}
          total={limit}
          valueText={held}
          className="h-1 w-20 rounded-full"
        />
        <span className="text-muted tabular-nums">{held}</span>
      </div>
      {problem && (
        <Notice warning className="mx-4 mt-3">
          {problem}
        </Notice>
      )}
      <div className="grid gap-x-8 gap-y-3 px-4 py-3 sm:grid-cols-2">
        <Parties title="Holders" status="running" parties={holders} />
        <Parties title="In line" status="waiting" parties={queue} />
      </div>
    </section>
  );
}

function Party(party: LockParty): ReactNode {
  const { namespace, workflow, nodeId, displayName, controller } = party;
  if (!workflow) return <span className="text-muted">A run that you may not see</span>;
  if (controller !== undefined) return <MiddleTruncate text={foreignPartyName(party)} />;
  return (
    <Link href={runPath({ namespace, name: workflow }, nodeId)} className="flex min-w-0 gap-2 hover:underline">
      <MiddleTruncate text={workflow} className="font-medium" />
      {displayName && displayName !== workflow && <MiddleTruncate text={displayName} className="text-muted" />}
    </Link>
  );
}

function Parties({
  title,
  status,
  parties,
}: {
  title: string;
  status: Status;
  parties: readonly LockParty[];
}): ReactNode {
  return (
    <div className="min-w-0">
      <h3 className="mb-1 text-xs font-medium text-muted">{title}</h3>
      <ol aria-label={title}>
        {parties.slice(0, MAX_PARTIES_SHOWN).map((party, index) => (
          <li key={index} className="flex h-7 items-center gap-2">
            <StatusGlyph status={status} decorative />
            {status === 'waiting' && <span className="text-muted tabular-nums">{index + 1}</span>}
            <Party {...party} />
          </li>
        ))}
      </ol>
      {parties.length === 0 && <p className="py-1 text-muted">Nobody</p>}
      {parties.length > MAX_PARTIES_SHOWN && (
        <p className="py-1 text-muted">and {formatCount(parties.length - MAX_PARTIES_SHOWN)} more</p>
      )}
    </div>
  );
}
