import type { Clock } from '@/controller/base/clock';

/** How long a right outlives its removal, at most. */
const LIFE_MS = 10_000;
const MAX_ENTRIES = 10_000;

/** Answers that were asked for a moment ago. One page makes dozens of requests, and each would cost a review. */
export class Recent<T> {
  private readonly entries = new Map<string, { readonly answer: Promise<T>; readonly untilMs: number }>();

  constructor(private readonly clock: Clock) {}

  get(key: string, ask: () => Promise<T>): Promise<T> {
    this.dropOld();
    const known = this.entries.get(key);
    if (known) return known.answer;
    const answer = ask();
    this.entries.set(key, { answer, untilMs: this.clock.now() + LIFE_MS });
    answer.catch(() => this.entries.delete(key));
    return answer;
  }

  /** Entries are in the order in which they expire. */
  private dropOld(): void {
    for (const [key, { untilMs }] of this.entries) {
      if (untilMs > this.clock.now() && this.entries.size < MAX_ENTRIES) return;
      this.entries.delete(key);
    }
  }
}
