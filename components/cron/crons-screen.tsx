'use client';
import clsx from 'clsx';
import { CalendarClock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CronRow } from '@/lib/catalog/entries';
import { scheduleTexts, timeZoneOf } from '@/lib/cron/schedule';
import { scheduleInWords } from '@/lib/cron/words';
import { cronPath } from '@/lib/format/paths';
import { CatalogScreen } from '../catalog/catalog-screen';
import { RelativeTime } from '../live/time';
import { useLiveValue } from '../live/use-topic';
import { StatusGlyph, statusColor } from '../ui/status';
import type { Column } from '../ui/table';
import { inactiveStatus, useNextFirings } from './cron-state';

const COLUMNS: readonly Column<CronRow>[] = [
  {
    title: 'Schedule',
    className: 'max-md:hidden',
    cell: ({ cron }) => (
      <span title={scheduleTexts(cron.spec).join('\n')}>
        {scheduleTexts(cron.spec).map(scheduleInWords).join('; ')}{' '}
        <span className="ml-1 text-muted">{timeZoneOf(cron)}</span>
      </span>
    ),
  },
  { title: 'Next', className: 'w-18 md:w-32', cell: (row) => <Next {...row} /> },
];

function Next({ cron }: CronRow): ReactNode {
  const [nextMs] = useNextFirings(cron, 1);
  const halt = inactiveStatus(cron);
  if (!halt) return nextMs === undefined ? 'never' : <RelativeTime ms={nextMs} />;
  return (
    <span className={clsx('flex items-center gap-2', statusColor(halt.status))}>
      <StatusGlyph status={halt.status} decorative />
      <span className="max-md:sr-only">{halt.label}</span>
    </span>
  );
}

export function CronsScreen(): ReactNode {
  return (
    <CatalogScreen
      title="Schedules"
      noun="schedule"
      icon={CalendarClock}
      emptyText="A CronWorkflow starts a run at set times, and keeps a record of each slot that it skipped or missed."
      rows={useLiveValue('crons', {})}
      columns={COLUMNS}
      pathOf={cronPath}
    />
  );
}
