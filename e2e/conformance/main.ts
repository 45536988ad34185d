// `npm run conformance -- PATH...`
import { setTimeout as sleep } from 'node:timers/promises';
import { Command } from 'commander';
import { Client } from '@/testing/product/client';
import { startServer } from '@/testing/product/server';
import { type Case, findCases, KNOWN_DIFFERENCES } from './cases';
import { play, runOrThrow, type Stage } from './play';

interface Options {
  readonly server?: string;
  readonly token: string;
  readonly namespace: string;
  readonly apply?: string;
  readonly have: string;
  readonly jobs: string;
  readonly patience: string;
  readonly keep?: boolean;
}

/** Another server may validate from a cache that has yet to see what was just applied. */
const CACHE_LAG_MS = 500;
const SHOWN_FAULTS = 5;

function stageFor(api: Client, { apply, patience, keep }: Options): Stage {
  const applyByCommand = async (manifest: object): Promise<void> => {
    await runOrThrow('sh', ['-c', apply ?? ''], JSON.stringify(manifest));
    await sleep(CACHE_LAG_MS);
  };
  return { api, patience: Number(patience), keep, apply: apply ? applyByCommand : undefined };
}

async function playAll(queue: Case[], stage: Stage, { have, jobs }: Options): Promise<boolean> {
  const counts = { passed: 0, failed: 0, skipped: 0 };
  const report = (verdict: keyof typeof counts, { name }: Case, notes: readonly string[]): void => {
    counts[verdict] += 1;
    console.log([`${verdict.padEnd(7)} ${name}`, ...notes.slice(0, SHOWN_FAULTS)].join('\n          '));
  };
  const work = async (): Promise<void> => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const lacking = (next.expected.needs ?? []).filter((need) => !have.split(',').includes(need));
      const difference = KNOWN_DIFFERENCES[next.name];
      if (difference) report('skipped', next, [`a known difference: ${difference}`]);
      else if (lacking.length > 0) report('skipped', next, [`needs ${lacking.join(', ')}`]);
      else {
        const faults = await play(next, stage);
        report(faults.length > 0 ? 'failed' : 'passed', next, faults);
      }
    }
  };
  await Promise.all(Array.from({ length: Number(jobs) }, work));
  console.log(`conformance: ${counts.passed} passed, ${counts.failed} failed, ${counts.skipped} skipped`);
  return counts.failed === 0 && counts.passed > 0;
}

async function main(paths: string[], options: Options): Promise<void> {
  const cases = paths.flatMap(findCases);
  const secure = options.have.split(',').includes('secure-templates');
  const config = secure ? { workflowRestrictions: { templateReferencing: 'Secure' } } : {};
  const own = options.server ? undefined : await startServer({ config });
  const api = (own?.api ?? new Client(options.server ?? '', options.token)).in(options.namespace);
  try {
    process.exitCode = (await playAll(cases, stageFor(api, options), options)) ? 0 : 1;
  } finally {
    await own?.stop();
  }
}

await new Command('conformance')
  .description("Plays cases against any server that speaks Argo's REST API.")
  .argument('<path...>', 'manifests of cases, or folders of them')
  .option('--server <url>', 'without it, a fresh local Headway is started', process.env.HEADWAY_SERVER)
  .option('--token <token>', "the server's token", process.env.HEADWAY_TOKEN ?? '')
  .option('--namespace <name>', 'where the cases run', 'default')
  .option('--apply <command>', 'stores a manifest from standard input, for a server that is not Headway')
  .option('--have <needs>', 'what the server can meet: python,images,cluster,secure-templates', '')
  .option('--jobs <n>', 'cases at once', '4')
  .option('--patience <factor>', 'a factor on every time limit', '1')
  .option('--keep', 'leave the workflows there')
  .action(main)
  .parseAsync();
