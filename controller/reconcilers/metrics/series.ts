// Workflows choose their metrics' labels as they go, and prom-client wants them fixed beforehand.
import { LanguageError } from '@/lib/language/errors';

const PREFIX = 'argo_workflows_';
/** A name that occurs twice would have Prometheus refuse the whole page. */
const RESERVED_NAMES = ['gauge', 'total_count', 'is_leader'];
/** A label that holds a run's name makes a series for each run, so the least recently updated are evicted. */
const SERIES_LIMIT = 10_000;

/** One measurement of a workflow's own metric, with its tags filled in. */
export interface Sample {
  readonly name: string;
  readonly help: string;
  readonly type: 'gauge' | 'counter' | 'histogram';
  readonly labels: readonly (readonly [string, string])[];
  readonly value: number;
  /** The value goes on top of the earlier ones, instead of in their place. */
  readonly adds: boolean;
  readonly buckets: readonly number[];
}

interface Series {
  readonly name: string;
  readonly labels: readonly string[];
  readonly value: number;
  /** For each bucket, and last for all, how many samples were at most that. */
  readonly counts: readonly number[];
}

interface Family {
  readonly first: Sample;
  series: number;
}

export class SeriesTable {
  private readonly families = new Map<string, Family>();
  private readonly series = new Map<string, Series>();

  /** Throws a LanguageError if the name is taken by another kind of metric. */
  record(sample: Sample): void {
    const { name, type, value } = sample;
    if (RESERVED_NAMES.includes(name)) throw new LanguageError("that name is one of the controller's own");
    const family = this.families.get(name) ?? { first: sample, series: 0 };
    if (family.first.type !== type) throw new LanguageError(`it is already a ${family.first.type}, not a ${type}`);
    const labels = sample.labels.map(([key, text]) => `${key}="${escaped(text).replaceAll('"', '\\"')}"`).sort();
    const key = `${name}{${labels.join()}}`;
    const earlier = this.series.get(key);
    const counts = boundsOf(family).map((bound, index) => (earlier?.counts[index] ?? 0) + Number(value <= bound));
    if (!earlier) family.series += 1;
    this.families.set(name, family);
    this.series.delete(key);
    this.series.set(key, { name, labels, counts, value: value + (sample.adds ? (earlier?.value ?? 0) : 0) });
    this.evictOldest();
  }

  /** In Prometheus' text format. */
  text(): string {
    const lines = new Map([...this.families].map(([name, family]) => [name, heading(family.first)]));
    for (const series of this.series.values()) {
      const family = this.families.get(series.name);
      if (family) lines.get(series.name)?.push(...linesOf(series, family));
    }
    return [...lines.values()].flatMap((each) => [...each, '']).join('\n');
  }

  private evictOldest(): void {
    for (const [key, { name }] of this.series) {
      if (this.series.size <= SERIES_LIMIT) return;
      this.series.delete(key);
      const family = this.families.get(name);
      if (family && --family.series === 0) this.families.delete(name);
    }
  }
}

function boundsOf({ first }: Family): number[] {
  return first.type === 'histogram' ? [...first.buckets, Number.POSITIVE_INFINITY] : [];
}

function escaped(text: string): string {
  return text.replaceAll('\\', '\\\\').replaceAll('\n', '\\n');
}

function heading({ name, help, type }: Sample): string[] {
  return [`# HELP ${PREFIX}${name} ${escaped(help)}`, `# TYPE ${PREFIX}${name} ${type}`];
}

function linesOf({ name, labels, value, counts }: Series, family: Family): string[] {
  const line = (suffix: string, pairs: readonly string[], figure: number | undefined): string =>
    `${PREFIX}${name}${suffix}${pairs.length > 0 ? `{${pairs.join()}}` : ''} ${figure}`;
  if (family.first.type !== 'histogram') return [line('', labels, value)];
  const buckets = boundsOf(family).map((bound, index) =>
    line('_bucket', [...labels, `le="${Number.isFinite(bound) ? bound : '+Inf'}"`], counts[index]),
  );
  return [...buckets, line('_sum', labels, value), line('_count', labels, counts.at(-1))];
}
