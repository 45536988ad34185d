'use client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { type BackfillPlan, planInWords, slotsToRun } from '@/lib/backfill/plan';
import { type DateRange, dateIn } from '@/lib/backfill/range';
import { MAX_PARALLEL } from '@/lib/backfill/record';
import { timeZoneOf } from '@/lib/cron/schedule';
import { backfillsApiPath } from '@/lib/format/paths';
import { formatCount, plural } from '@/lib/format/quantities';
import { formatSlot } from '@/lib/format/time';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { Stored } from '@/lib/model/objects';
import { DAY_MS } from '@/lib/model/time';
import { runStatus } from '@/lib/views/status';
import { serverNow } from '../live/client';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/inputs';
import { ErrorState, Notice, Skeleton } from '../ui/states';
import { StatusGlyph } from '../ui/status';
import { useAction } from '../ui/use-action';
import { useDebounced } from '../ui/use-debounced';

const TYPING_MS = 200;
const SLOTS_SHOWN = 200;

function lastWeek(cron: CronWorkflow): DateRange {
  const daysAgo = (days: number): string => dateIn(timeZoneOf(cron), serverNow() - days * DAY_MS);
  return { from: daysAgo(7), to: daysAgo(1) };
}

export function BackfillDialog({ cron, onClose }: { cron: Stored<CronWorkflow>; onClose: () => void }): ReactNode {
  const path = backfillsApiPath(cron.metadata);
  const [fields, setFields] = useState(() => ({ ...lastWeek(cron), parallel: '1' }));
  const settled = useDebounced(fields, TYPING_MS);
  const request = { ...settled, parallel: Number(settled.parallel) };
  const isFilled = Object.values(settled).every(Boolean);
  const preview = useQuery({
    queryKey: ['backfill', cron.metadata.uid, cron.spec, request],
    queryFn: ({ signal }) => api<BackfillPlan>(path, { body: { ...request, dryRun: true }, signal }),
    placeholderData: keepPreviousData,
    enabled: isFilled,
    retry: false,
    gcTime: 0,
  });
  const start = useAction(() => api<BackfillPlan>(path, { body: request }), { onSuccess: onClose });
  const plan = isFilled && !preview.error ? preview.data : undefined;
  // Only what the preview shows may be started.
  const toRun = plan && fields === settled && !preview.isPlaceholderData ? slotsToRun(plan).length : 0;
  const input = (label: string, name: keyof typeof fields, more: object = { type: 'date' }): ReactNode => (
    <Field label={label}>
      {(control) => (
        <Input
          {...control}
          {...more}
          value={fields[name]}
          onChange={({ target }) => setFields({ ...fields, [name]: target.value })}
        />
      )}
    </Field>
  );
  return (
    <Dialog
      size="md"
      title={`Backfill ${cron.metadata.name}`}
      description={`Runs the slots of these days that have no run, oldest first. Both days count, in ${plan?.timeZone ?? timeZoneOf(cron)}.`}
      onClose={onClose}
      onSubmit={() => toRun > 0 && start.start()}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={start.isPending} disabled={toRun === 0}>
            {toRun > 0 ? `Run ${plural(toRun, 'slot')}` : 'Run'}
          </Button>
        </>
      }
    >
      <div className="grid grid-cols-2 gap-3 sm:grid-cols-[1fr_1fr_7rem]">
        {input('From', 'from')}
        {input('To', 'to')}
        {input('Runs at once', 'parallel', { type: 'number', min: 1, max: MAX_PARALLEL })}
      </div>
      {!isFilled ? (
        <p className="text-muted">Fill in all three to see the slots.</p>
      ) : preview.error ? (
        <ErrorState title="This cannot be backfilled" help="backfills" error={preview.error} />
      ) : plan ? (
        <Preview plan={plan} />
      ) : (
        <Skeleton className="h-56" />
      )}
      {start.error && <ErrorState title="The backfill could not be started" help="backfills" error={start.error} />}
    </Dialog>
  );
}

function Preview({ plan }: { plan: BackfillPlan }): ReactNode {
  const { slots, timeZone, warnings } = plan;
  return (
    <>
      <output className="block font-medium">{planInWords(plan)}</output>
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it */}
      <ol aria-label="Slots" tabIndex={0} className="card max-h-60 divide-y overflow-y-auto -outline-offset-2">
        {slots.slice(0, SLOTS_SHOWN).map(({ slotMs, phase }) => {
          const ran = phase && runStatus({ phase, suspended: false });
          return (
            <li key={slotMs} className="flex min-h-8 items-center gap-2 px-3 tabular-nums">
              <StatusGlyph status={ran?.status ?? 'not-started'} decorative still />
              {formatSlot(slotMs, timeZone)}
              <span className="ml-auto text-right text-xs text-muted">
                {ran ? `${ran.label}, left alone` : 'Will run'}
              </span>
            </li>
          );
        })}
        {slots.length > SLOTS_SHOWN && (
          <li className="px-3 py-1.5 text-muted">and {formatCount(slots.length - SLOTS_SHOWN)} more</li>
        )}
      </ol>
      {warnings.map((warning) => (
        <Notice key={warning} warning>
          {warning}
        </Notice>
      ))}
    </>
  );
}
