// The table of docs/metrics.md, from the metrics that the server registers.
import type { Metric } from 'prom-client';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import type { AttentionStore } from '@/controller/ports/attention';
import type { RunStore } from '@/controller/ports/store';
import { attentionMetrics } from '@/controller/reconcilers/metrics/attention-metrics';
import { MetricsRegistry } from '@/controller/reconcilers/metrics/metrics';
import { code, type Tables, table } from './tables';

/** prom-client keeps these on each metric, though its types leave them out. */
type Described = Metric & { name: string; help: string; type: string; labelNames: string[] };

export async function metricTables(): Promise<Tables> {
  // Nothing is scraped, so it needs no stores.
  const { registry } = new MetricsRegistry({} as RunStore, {} as AttentionStore, systemClock, silentLog);
  const nothing = { episodes: async () => [], schedules: async () => [], countPending: async () => new Map() };
  await attentionMetrics(nothing, registry);
  const rows = (registry.getMetricsAsArray() as unknown as Described[])
    .toSorted((a, b) => a.name.localeCompare(b.name, 'en'))
    .map(({ name, type, labelNames, help }) => [
      code(labelNames.length > 0 ? `${name}{${labelNames.join(',')}}` : name),
      type,
      help,
    ]);
  return { metrics: table(['Metric and labels', 'Type', 'Meaning'], rows) };
}
