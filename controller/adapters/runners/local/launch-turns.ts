import { setImmediate } from 'node:timers/promises';

/** Fewer would cost throughput: steps that start together also end together, and share a write. */
const LAUNCHES_PER_TURN = 8;

let turn: Promise<void> = Promise.resolve();
let waiting = 0;

/**
 * Spreads launches over the turns of the event loop. Each blocks the thread for milliseconds, so a loop that started
 * dozens in every turn would hold up each step of every request and of every other run.
 */
export async function launchTurn(): Promise<void> {
  if (waiting++ % LAUNCHES_PER_TURN === 0) turn = turn.then(() => setImmediate());
  await turn;
  waiting--;
}
