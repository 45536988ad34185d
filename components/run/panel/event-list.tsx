import type { ReactNode } from 'react';
import { formatAbsolute, formatClock } from '@/lib/format/time';
import type { HistoryEvent } from '@/lib/views/events';
import { StatusGlyph } from '../../ui/status';
import { useRunPage } from '../store/run-store';
import { Sections } from './parts';
import { useClusterEvents } from './use-cluster-events';

interface EventListProps {
  own: readonly HistoryEvent[];
  /** The object whose Kubernetes events are added. */
  kind: 'Pod' | 'Workflow';
  name?: string;
}

export function EventList({ own, kind, name }: EventListProps): ReactNode {
  const { namespace } = useRunPage().key;
  const events = [...own, ...useClusterEvents(namespace, kind, name)].sort((a, b) => a.atMs - b.atMs);
  return (
    <Sections>
      <ol>
        {events.map(({ atMs, status, text, detail }, index) => (
          <li key={index} className="group relative flex gap-3 pb-4">
            <span className="absolute top-5.5 bottom-0.5 left-[7.5px] border-l group-last:hidden" />
            <StatusGlyph status={status} decorative still className="mt-0.5" />
            <div className="min-w-0 flex-1 wrap-anywhere">
              {text}
              {detail && <p className="text-xs text-muted">{detail}</p>}
            </div>
            <time title={formatAbsolute(atMs)} className="text-xs/5 text-muted tabular-nums">
              {formatClock(atMs)}
            </time>
          </li>
        ))}
      </ol>
    </Sections>
  );
}
