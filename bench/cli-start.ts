// How long the CLI takes to start, beside Node itself.
import { headway, Program } from '@/testing/product/cli';
import { script } from '@/testing/product/manifests';
import { median, timedMs } from './support/timing';

const TRIES = 21;
const input = JSON.stringify(script('bench', 'echo "at $(date +%s%3N)"'));

async function succeed(command: string): Promise<string> {
  const { code, stdout, stderr } = await headway([command, '-'], { input });
  if (code !== 0) throw new Error(`${command} failed: ${stderr}`);
  return stdout;
}

const TRIALS: Record<string, () => Promise<number>> = {
  'Node, with nothing to run': () => timedMs(() => new Program(process.execPath, ['-e', '0']).exit),
  'lint, until it has ended': () => timedMs(() => succeed('lint')),
  'run, until its first step is running': async () => {
    const startedMs = Date.now();
    return Number(/at (\d+)/.exec(await succeed('run'))?.[1]) - startedMs;
  },
};

// In turns, because the machine's pace drifts.
const trials = Object.entries(TRIALS).map(([title, measure]) => ({ title, measure, times: [] as number[] }));
for (let round = 0; round < TRIES; round += 1) for (const { measure, times } of trials) times.push(await measure());
for (const { title, times } of trials) console.log(`${title}: ${Math.round(median(times))} ms (median of ${TRIES})`);
