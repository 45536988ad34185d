// Loaded into the server. On SIGUSR2 it prints the most CPU time that one turn of the event loop has taken since the last.
import { isMainThread } from 'node:worker_threads';
import { mainThreadMs } from './cpu';

if (isMainThread) {
  let [lastMs, longestMs, reports] = [mainThreadMs(), 0, 0];
  const note = (): void => {
    const nowMs = mainThreadMs();
    [lastMs, longestMs] = [nowMs, Math.max(longestMs, nowMs - lastMs)];
  };
  setInterval(note, 1).unref();
  process.on('SIGUSR2', () => {
    note();
    console.log(`stall ${++reports}: ${Math.round(longestMs)} ms`);
    longestMs = 0;
  });
}
