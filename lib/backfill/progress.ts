import { formatCount, plural } from '../format/quantities';
import type { StatusView } from '../views/status';
import { type Backfill, currentBackfill, isOver } from './record';

export interface BackfillProgress extends StatusView {
  /** Slots that need nothing more. */
  readonly done: number;
  readonly text: string;
}

/** `all` are the backfills of its schedule. */
export function backfillProgress(backfill: Backfill, all: readonly Backfill[]): BackfillProgress {
  const { counts, open, total, halt } = backfill;
  const done = counts.succeeded + counts.failed + counts.deleted + counts.ranBefore;
  const parts = Object.entries({
    succeeded: counts.succeeded,
    failed: counts.failed,
    deleted: counts.deleted,
    'had a run already': counts.ranBefore,
    'under way': open.length,
    'not started': halt ? total - done - open.length : 0,
  }).flatMap(([words, count]) => (count > 0 ? `${formatCount(count)} ${words}` : []));
  const text = `${formatCount(done)} of ${plural(total, 'slot')}${parts.length > 0 ? `: ${parts.join(', ')}` : ''}`;
  return { ...statusOf(backfill, all), done, text };
}

function statusOf(backfill: Backfill, all: readonly Backfill[]): StatusView {
  const { halt, counts, id } = backfill;
  if (halt?.kind === 'cancelled') return { status: 'stopped', label: 'Cancelled' };
  if (halt) return { status: 'error', label: 'Error' };
  if (!isOver(backfill)) {
    return currentBackfill(all)?.id === id
      ? { status: 'running', label: 'Running' }
      : { status: 'waiting', label: 'Queued' };
  }
  if (counts.failed > 0) return { status: 'failed', label: 'Failed' };
  return counts.deleted > 0 ? { status: 'stopped', label: 'Ended' } : { status: 'succeeded', label: 'Succeeded' };
}
