import TinyQueue from 'tinyqueue';

interface Entry {
  readonly atMs: number;
  readonly place: number;
  readonly happen: () => void;
  cancelled?: boolean;
}

/** A virtual clock, with what is to happen on it. Things of the same moment happen in the order that they were added. */
export class Timetable {
  private readonly entries = new TinyQueue<Entry>([], (a, b) => a.atMs - b.atMs || a.place - b.place);
  private added = 0;

  constructor(public nowMs: number) {}

  get nextMs(): number | undefined {
    while (this.entries.peek()?.cancelled) this.entries.pop();
    return this.entries.peek()?.atMs;
  }

  /** Gives a function that cancels it. After an infinite delay nothing happens. */
  after(delayMs: number, happen: () => void): () => void {
    const entry: Entry = { atMs: this.nowMs + delayMs, place: this.added++, happen };
    if (Number.isFinite(delayMs)) this.entries.push(entry);
    return () => {
      entry.cancelled = true;
    };
  }

  advanceTo(ms: number): void {
    this.nowMs = Math.max(this.nowMs, ms);
    while ((this.nextMs ?? Number.POSITIVE_INFINITY) <= this.nowMs) this.entries.pop()?.happen();
  }
}
