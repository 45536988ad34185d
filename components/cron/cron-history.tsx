'use client';
import clsx from 'clsx';
import { Play } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { cronHistory, type HistoryEntry } from '@/lib/catalog/cron-history';
import { timeZoneOf } from '@/lib/cron/schedule';
import { runPath, runsPath } from '@/lib/format/paths';
import { plural } from '@/lib/format/quantities';
import { formatSlot } from '@/lib/format/time';
import { LABEL } from '@/lib/model/labels';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { Stored } from '@/lib/model/objects';
import { runStatus, type StatusView } from '@/lib/views/status';
import { RunDuration } from '../live/time';
import { useLiveValue } from '../live/use-topic';
import { RunReason } from '../runs/run-columns';
import { toStartRuns, useBlockedReason } from '../shell/rights';
import { Button } from '../ui/button';
import { Menu, MenuItem } from '../ui/menu';
import { Link } from '../ui/navigation';
import { Section } from '../ui/section';
import { ErrorState, Skeleton } from '../ui/states';
import { StatusGlyph, statusColor } from '../ui/status';
import { useCronRun } from './cron-actions';

const RUNS_SHOWN = 50;
const PASSED_VIEWS: Record<'skipped' | 'missed', StatusView> = {
  skipped: { status: 'skipped', label: 'Skipped' },
  missed: { status: 'error', label: 'Missed' },
};

type CronEntry = Stored<CronWorkflow>;

export function CronHistory({ cron }: { cron: CronEntry }): ReactNode {
  const { namespace, name } = cron.metadata;
  const { value, fault } = useLiveValue('runs', {
    namespaces: [namespace],
    labelSelector: `${LABEL.cronWorkflow}=${name}`,
    limit: RUNS_SHOWN,
  });
  const entries = useMemo(() => value && cronHistory(cron, Object.values(value.runs)), [cron, value]);
  return (
    <Section
      title="History"
      aside={
        <Link href={runsPath(`namespace:${namespace} cron:${name}`)} className="link">
          All runs
        </Link>
      }
    >
      {fault && <ErrorState title="The runs could not be listed" error={fault} className="m-4" />}
      {!fault && !entries && <Skeleton className="m-4 h-24" />}
      {entries?.length === 0 && <p className="p-8 text-center text-muted">No slot has come yet.</p>}
      <ol className="divide-y">
        {entries?.map((entry) => (
          <HistoryRow key={'run' in entry ? entry.run.uid : entry.passed.firstMs} cron={cron} entry={entry} />
        ))}
      </ol>
    </Section>
  );
}

function HistoryRow({ cron, entry }: { cron: CronEntry; entry: HistoryEntry }): ReactNode {
  const zone = timeZoneOf(cron);
  const { status, label } = 'run' in entry ? runStatus(entry.run) : PASSED_VIEWS[entry.passed.outcome];
  return (
    <li className="grid min-h-9 grid-cols-[1fr_auto] items-center gap-x-4 gap-y-1 px-4 py-1.5 md:grid-cols-[15rem_8.5rem_1fr_auto]">
      <span className="tabular-nums">{formatSlot(entry.slotMs, zone)}</span>
      <span className={clsx('flex items-center gap-2', status === 'succeeded' ? 'text-muted' : statusColor(status))}>
        <StatusGlyph status={status} decorative />
        {label}
      </span>
      {'run' in entry ? (
        <>
          <span className="space-x-3 truncate">
            <Link href={runPath(entry.run)} className="font-medium hover:underline">
              {entry.run.name}
            </Link>
            <RunReason run={entry.run} />
          </span>
          <span className="text-right text-muted">
            <RunDuration run={entry.run} />
          </span>
        </>
      ) : (
        <>
          <span className="text-muted wrap-anywhere">
            {entry.passed.firstMs < entry.slotMs && (
              <span className="text-text">
                {entry.passed.count ? plural(entry.passed.count, 'slot') : 'Every slot'} since{' '}
                {formatSlot(entry.passed.firstMs, zone)}.{' '}
              </span>
            )}
            {entry.passed.reason}
          </span>
          <RunSlot cron={cron} slotsMs={entry.unrunMs} />
        </>
      )}
    </li>
  );
}

function RunSlot({ cron, slotsMs }: { cron: CronEntry; slotsMs: readonly number[] }): ReactNode {
  const run = useCronRun(cron);
  const look = {
    size: 'sm',
    icon: Play,
    busy: run.isPending,
    disabledReason: useBlockedReason(toStartRuns(cron.metadata.namespace)),
  } as const;
  const [only, ...more] = slotsMs;
  if (only === undefined) return <span className="text-xs text-muted">Run by hand</span>;
  if (more.length === 0 || look.disabledReason)
    return (
      <Button {...look} onClick={() => run.start(only)}>
        Run this slot
      </Button>
    );
  return (
    <Menu trigger={<Button {...look}>Run a slot…</Button>}>
      {slotsMs.map((slotMs) => (
        <MenuItem key={slotMs} onSelect={() => run.start(slotMs)}>
          {formatSlot(slotMs, timeZoneOf(cron))}
        </MenuItem>
      ))}
    </Menu>
  );
}
