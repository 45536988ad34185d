import type { LogLine } from '@/controller/ports/logs';

/** With the kubelet's timestamp as it was written, which has a fixed width and so sorts as text. */
export type StampedLine = LogLine & { readonly stamp?: string };

/**
 * Where a follower is in a log that it has to open again and again. The kubelet rotates a log, after which its lines
 * have other numbers, so the place is kept as a time.
 */
export class LogCursor {
  private seen = 0;
  private latest?: { readonly stamp: string; readonly count: number };

  /** The start of the second in which to read on. */
  get sinceTime(): string | undefined {
    return this.latest?.stamp.replace(/\.\d+/, '');
  }

  /** For one more reading: gives those of a batch's lines that are new, numbered on from the last one. */
  resume(): (batch: readonly StampedLine[]) => LogLine[] {
    const { seen, latest } = this;
    let repeats = latest?.count ?? 0;
    let isPast = false;
    const isNew = ({ stamp, number }: StampedLine): boolean => {
      if (!stamp || !latest) isPast ||= number > seen;
      else isPast ||= stamp > latest.stamp || (stamp === latest.stamp && repeats-- <= 0);
      return isPast;
    };
    return (batch) => batch.filter(isNew).map((line) => this.advance(line));
  }

  private advance({ stamp, ...line }: StampedLine): LogLine {
    const { latest } = this;
    if (stamp && (!latest || stamp >= latest.stamp)) {
      this.latest = { stamp, count: stamp === latest?.stamp ? latest.count + 1 : 1 };
    }
    return { ...line, number: ++this.seen };
  }
}
