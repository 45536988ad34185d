// How long the CLI takes to start.
import { once } from 'node:events';
import { startHeadway } from '@/e2e/support/cli';
import { script } from '@/e2e/support/manifests';
import { medianOf } from './support/timing';

const TRIES = 11;
const input = JSON.stringify(script('bench', 'true'));

/** `run` first prints when its step is running, and `lint` when it has finished. */
async function firstOutputMs(command: string): Promise<number> {
  const startedMs = performance.now();
  const program = startHeadway([command, '-'], { input });
  await Promise.race([once(program.child.stdout, 'data'), program.exit]);
  const tookMs = performance.now() - startedMs;
  const { code, stderr } = await program.exit;
  if (code !== 0) throw new Error(`${command} failed: ${stderr}`);
  return tookMs;
}

for (const command of ['lint', 'run']) {
  const median = await medianOf(TRIES, () => firstOutputMs(command));
  console.log(`${command}: first output after ${Math.round(median)} ms (median of ${TRIES})`);
}
