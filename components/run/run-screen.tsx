'use client';
import { FileQuestion } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { runsPath } from '@/lib/format/paths';
import type { LiveRun } from '@/lib/live/run-changes';
import type { RunKey } from '@/lib/model/objects';
import type { Rights } from '@/lib/views/actions';
import { useLiveRun } from '../live/use-live-run';
import { ButtonLink } from '../ui/button';
import { PageHeader } from '../ui/page-header';
import { EmptyState, ErrorState, Skeleton } from '../ui/states';
import { RunLayout } from './run-layout';
import { RunProvider } from './run-provider';
import { useThrottledStore } from './store/use-throttled-store';

/** Rendering is O(run size), so a large run renders less often. */
function gapMsOf({ nodes }: LiveRun): number {
  return Math.min(200, nodes.size / 10);
}

/** A constant element, so that only the store triggers its re-render. */
const LAYOUT = <RunLayout />;

export function RunScreen({ namespace, name, uid, rights }: RunKey & { rights: Rights }): ReactNode {
  const { state, head, nodes, writeWait, fault } = useThrottledStore(useLiveRun(namespace, name, uid), gapMsOf);
  const run = useMemo(() => head && { ...head, nodes }, [head, nodes]);
  if (run) {
    return (
      <RunProvider key={run.metadata.uid} run={run} writeWait={writeWait} rights={rights} deleted={state === 'deleted'}>
        {LAYOUT}
      </RunProvider>
    );
  }
  return (
    <>
      <PageHeader crumbs={[{ label: 'Runs', href: runsPath() }]} title={name} />
      {fault ? (
        <ErrorState title="Could not load this run" error={fault} className="m-4" />
      ) : state === 'missing' ? (
        <EmptyState
          icon={FileQuestion}
          title="No such run"
          help="retention"
          actions={<ButtonLink href={runsPath()}>All runs</ButtonLink>}
        >
          There is no run “{name}” in {namespace}. It may have been deleted
          {uid ? '.' : '; if it is created, it appears here.'}
        </EmptyState>
      ) : (
        <Loading />
      )}
    </>
  );
}

function Loading(): ReactNode {
  return (
    <div aria-busy className="bg-surface">
      {['w-96', 'w-64', 'w-80'].map((width) => (
        <div key={width} className="flex h-10 items-center border-b px-4">
          <Skeleton className={`h-4 max-w-full ${width}`} />
        </div>
      ))}
    </div>
  );
}
