'use client';
import { FileQuestion } from 'lucide-react';
import { redirect, useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { runPath, runsPath } from '@/lib/format/paths';
import { useLiveValue } from '../live/use-topic';
import { ButtonLink } from '../ui/button';
import { EmptyState, ErrorState } from '../ui/states';

/** Goes on to the page of the run that has this uid. */
export function RunByUid({ namespace, uid }: { namespace: string; uid: string }): ReactNode {
  const { value, fault } = useLiveValue('runs', { namespaces: [namespace], uids: [uid], limit: 1 });
  const search = new URLSearchParams([...useSearchParams(), ['uid', uid]]);
  const run = value?.runs[uid];
  if (run) redirect(`${runPath({ namespace, name: run.name })}?${search.toString()}`);
  if (fault) return <ErrorState title="Could not load this run" error={fault} className="m-4" />;
  return (
    value && (
      <EmptyState
        icon={FileQuestion}
        title="No such run"
        help="retention"
        actions={<ButtonLink href={runsPath()}>All runs</ButtonLink>}
      >
        No run in {namespace} has the uid {uid}. It may have been deleted.
      </EmptyState>
    )
  );
}
