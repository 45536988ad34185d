import type { Work } from '@/lib/base/work';
import { type Clock, sleep, systemClock } from './clock';

/** Ordinary work is done within its first slice, and so never waits. */
const FIRST_SLICE_MS = 10;
/** A small run takes dozens of turns of the event loop, and each may have to wait for one of these. */
const SLICE_MS = 1;

const queues = new WeakMap<Clock, Promise<void>>();

/** Resolves in a later turn of the event loop. Callers get a turn each, so many of them hold it no longer than one. */
export function ownTurn(clock: Clock = systemClock): Promise<void> {
  const turn = Promise.resolve(queues.get(clock)).then(() => sleep(clock, 0));
  queues.set(clock, turn);
  return turn;
}

type Slice<Result> = () => IteratorResult<void, Result>;

/** Does the work a little at a time, each slice through `carryOut`. The first is done before this returns. */
export async function inSlices<Result>(
  work: Work<Result>,
  clock: Clock = systemClock,
  carryOut: (slice: Slice<Result>) => IteratorResult<void, Result> = (slice) => slice(),
): Promise<Result> {
  for (let sliceMs = FIRST_SLICE_MS; ; sliceMs = SLICE_MS) {
    const next = carryOut(() => advance(work, clock, sliceMs));
    if (next.done) return next.value;
    await ownTurn(clock);
  }
}

function advance<Result>(work: Work<Result>, clock: Clock, forMs: number): IteratorResult<void, Result> {
  const startedMs = clock.now();
  for (;;) {
    const next = work.next();
    // The clock may have been set back.
    if (next.done || Math.abs(clock.now() - startedMs) >= forMs) return next;
  }
}
