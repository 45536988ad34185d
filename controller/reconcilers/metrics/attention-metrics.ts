import { Gauge, Registry } from 'prom-client';
import type { AttentionStore } from '@/controller/ports/attention';
import { CONCERN_KINDS } from '@/lib/attention/concern';

/** Read from the store at each scrape. While the store is away they are left out, so that none of them is stale. */
export async function attentionMetrics(
  attention: Pick<AttentionStore, 'episodes' | 'schedules' | 'countPending'>,
  registry = new Registry(),
): Promise<string> {
  const gauge = (name: string, help: string, ...labelNames: string[]): Gauge =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  const stored = await Promise.all([attention.episodes(), attention.schedules(), attention.countPending()]).catch(
    () => undefined,
  );
  if (!stored) return '';
  const [episodes, schedules, pending] = stored;

  const needy = gauge('headway_attention', 'Runs and schedules that need a person.', 'kind', 'seen');
  for (const kind of CONCERN_KINDS) {
    for (const seen of [false, true]) {
      const own = episodes.filter((each) => each.kind === kind && (each.seenBy !== undefined) === seen);
      needy.set({ kind, seen: String(seen) }, new Set(own.map(({ uid }) => uid)).size);
    }
  }
  const success = gauge(
    'headway_schedule_last_success_timestamp_seconds',
    'When a run of the schedule last succeeded. It is absent if none has.',
    'namespace',
    'name',
  );
  const skipped = gauge(
    'headway_schedule_skipped_slots',
    'Slots that were skipped or missed since the schedule was last on time.',
    'namespace',
    'name',
  );
  for (const { namespace, name, lastSuccessMs, passed } of schedules) {
    if (lastSuccessMs) success.set({ namespace, name }, lastSuccessMs / 1000);
    skipped.set({ namespace, name }, passed);
  }
  const waiting = gauge('headway_notifications_pending', 'Notices that a receiver has not taken yet.', 'receiver');
  for (const [receiver, count] of pending) waiting.set({ receiver }, count);
  return registry.metrics();
}
