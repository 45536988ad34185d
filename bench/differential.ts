// Runs generated workflows on a real Argo and on Headway's engine, and compares them. See CONTRIBUTING.md.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { dump } from 'js-yaml';
import { groupBy } from '@/lib/base/maps';
import { testCluster } from '@/testing/cluster/cluster';
import { reductions } from '@/testing/reductions';
import { argoClient } from './cluster/argo-address';
import { type Comparison, type Difference, differencesOf } from './differential/compare';
import { explanationOf } from './differential/explanations';
import { generate, type Sample } from './differential/generate';
import { ArgoSide } from './differential/on-argo';
import { runOnHeadway } from './differential/on-headway';
import { nameOf, type Outcome } from './differential/outcome';

const AT_ONCE = 32;
const ESSENTIAL = new Set(['spec', 'entrypoint', 'name', 'template', 'container', 'script', 'valueFrom', 'limit']);

const text = { type: 'string' } as const;
const { values: flags } = parseArgs({
  options: { argo: text, first: text, seeds: text, cache: text, shrink: { type: 'boolean' } },
});
if (!flags.argo) throw new Error('Give --argo http://HOST:PORT/NAMESPACE.');
const cluster = await testCluster();
const argo = new ArgoSide(cluster, argoClient(flags.argo));

/** Argo's outcome for a sample does not change, and costs seconds. */
async function runOnArgo(sample: Sample): Promise<Outcome> {
  if (!flags.cache) return argo.run(sample);
  const file = join(flags.cache, `${nameOf(sample)}.json`);
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(await argo.run(sample)));
  return JSON.parse(readFileSync(file, 'utf8'));
}

async function compareAll(samples: readonly Sample[]): Promise<Comparison[]> {
  const comparisons: Comparison[] = [];
  const queue = samples.entries();
  const work = async (): Promise<void> => {
    for (const [index, sample] of queue)
      comparisons[index] = { sample, argo: await runOnArgo(sample), headway: runOnHeadway(sample) };
  };
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return comparisons;
}

function unexplained(comparison: Comparison): Difference | undefined {
  return differencesOf(comparison).find((difference) => !explanationOf(difference, comparison));
}

/** The smallest sample with the same kind of difference. Candidates that Headway refuses are not worth Argo's time. */
async function shrink(start: Comparison): Promise<Comparison> {
  const kind = unexplained(start)?.kind;
  const candidates = [...reductions(start.sample, ESSENTIAL, ['container', 'script'])].map((each) =>
    JSON.stringify(each),
  );
  const samples = [...new Set(candidates)]
    .sort((a, b) => a.length - b.length)
    .map((each): Sample => JSON.parse(each))
    .filter((each) => (runOnHeadway(each).phase === 'Refused') === (start.headway.phase === 'Refused'));
  for (let from = 0; from < samples.length; from += AT_ONCE / 4) {
    const smaller = (await compareAll(samples.slice(from, from + AT_ONCE / 4))).find(
      (each) => unexplained(each)?.kind === kind,
    );
    if (smaller) return shrink(smaller);
  }
  return start;
}

function verdictOf(comparison: Comparison): string {
  const difference = unexplained(comparison);
  if (difference) return `UNEXPLAINED: ${difference.kind}`;
  const [first] = differencesOf(comparison);
  return (
    (first && explanationOf(first, comparison)) ?? (comparison.argo.phase === 'Refused' ? 'both refuse it' : 'the same')
  );
}

if (flags.cache) mkdirSync(flags.cache, { recursive: true });
await argo.start();
const seeds = Array.from({ length: Number(flags.seeds ?? 2000) }, (_, index) => Number(flags.first ?? 1) + index);
const comparisons = await compareAll(seeds.map(generate));
const groups = [...groupBy(comparisons, verdictOf)].sort(([, a], [, b]) => b.length - a.length);
for (const [verdict, group] of groups) {
  const [smallest] = group.toSorted((a, b) => JSON.stringify(a.sample).length - JSON.stringify(b.sample).length);
  if (!smallest || !unexplained(smallest)) continue;
  const shown = flags.shrink ? await shrink(smallest) : smallest;
  const { node = '', ...difference } = unexplained(shown) ?? {};
  const messages = { argo: shown.argo.messages[node], headway: shown.headway.messages[node] };
  console.log(`# ${verdict}, seed ${seeds[comparisons.indexOf(smallest)]}`);
  console.log(
    dump({ node, ...difference, messages, ...shown.sample }, { flowLevel: 3, lineWidth: -1, skipInvalid: true }),
  );
  process.exitCode = 1;
}
for (const [verdict, { length }] of groups) console.log(`${String(length).padStart(6)}  ${verdict}`);
await argo.stop();
cluster.close();
