'use client';
import type { ReactNode } from 'react';
import { backfillProgress } from '@/lib/backfill/progress';
import { type Backfill, backfillsOf, hasSlotsLeft } from '@/lib/backfill/record';
import { backfillsApiPath, runsPath } from '@/lib/format/paths';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { ObjectKey, StoredMeta } from '@/lib/model/objects';
import { RelativeTime } from '../live/time';
import { useBlockedReason } from '../shell/rights';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { Link } from '../ui/navigation';
import { ProgressBar } from '../ui/progress-bar';
import { Section } from '../ui/section';
import { StatusBadge } from '../ui/status';
import { useAction } from '../ui/use-action';

export function BackfillList({ cron }: { cron: StoredMeta }): ReactNode {
  const all = backfillsOf(cron);
  if (all.length === 0) return null;
  return (
    <Section title="Backfills">
      <ol className="divide-y">
        {all.toReversed().map((backfill) => (
          <Row key={backfill.id} cron={cron} backfill={backfill} all={all} />
        ))}
      </ol>
    </Section>
  );
}

interface RowProps {
  cron: ObjectKey;
  backfill: Backfill;
  all: readonly Backfill[];
}

function Row({ cron: { namespace, name }, backfill, all }: RowProps): ReactNode {
  const { id, from, to, total, parallel, requestedBy, requestedMs, halt } = backfill;
  const { status, label, done, text } = backfillProgress(backfill, all);
  const blockedReason = useBlockedReason({ verb: 'update', resource: CRON_WORKFLOW.plural, namespace, name });
  const cancel = useAction(() => api(backfillsApiPath({ namespace, name }), { method: 'DELETE', query: { id } }), {
    failure: 'The backfill could not be cancelled',
  });
  return (
    <li className="space-y-2 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        <span className="font-medium tabular-nums">
          {from} to {to}
        </span>
        <StatusBadge status={status} label={label} />
        <span className="text-muted wrap-anywhere">
          {parallel} at a time, asked for by {requestedBy} <RelativeTime ms={requestedMs} />
        </span>
        <span className="ml-auto flex items-center gap-3">
          <Link href={runsPath(`namespace:${namespace} label:${LABEL.backfill}=${id}`)} className="link text-xs">
            Its runs
          </Link>
          {hasSlotsLeft(backfill) && (
            <Button
              size="sm"
              tooltip="Starts no more runs; those under way go on"
              disabledReason={blockedReason}
              busy={cancel.isPending}
              onClick={() => cancel.start()}
            >
              Cancel the rest
            </Button>
          )}
        </span>
      </div>
      <ProgressBar
        label={`Progress from ${from} to ${to}`}
        done={done}
        total={total}
        status={status}
        valueText={text}
      />
      <p className="text-muted wrap-anywhere">
        {text}. {halt && `${halt.reason}.`}
      </p>
    </li>
  );
}
