// What checking a large manifest costs, and how soon each limit refuses. Times are CPU time, so a busy machine matters little.
// Usage: NODE_OPTIONS=--max-old-space-size=256 npx tsx bench/language.ts
import { dump } from 'js-yaml';
import { readManifests } from '@/lib/language/manifests';
import { scopeOf } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import { checkManifests } from '@/lib/language/validate';
import { messageOf } from '@/lib/model/json';

const OUTCOME_SHOWN = 70;

/** Each task waits for the one before it, and reads the result of one far behind. */
function chainOf(length: number): string {
  const tasks = Array.from({ length }, (_, n) => ({
    name: `t${n}`,
    template: 'echo',
    ...(n > 0 && { depends: `t${n - 1}`, when: `{{tasks.t${n >> 1}.outputs.result}} == go` }),
  }));
  const templates = [
    { name: 'main', dag: { tasks } },
    { name: 'echo', container: { image: 'busybox' } },
  ];
  return dump({ kind: 'Workflow', metadata: { name: 'chain' }, spec: { entrypoint: 'main', templates } });
}

function checking(text: string): () => string {
  return () => checkManifests(readManifests(text), { templates: () => undefined })[0]?.message ?? 'valid';
}

function evaluating(source: string): () => string {
  return () => substitute(`{{=${source}}}`, scopeOf({}));
}

function outcomeOf(run: () => string): string {
  try {
    return run();
  } catch (error) {
    return messageOf(error);
  }
}

const doublings = Array.from({ length: 60 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`);

const CASES = {
  '2,000 tasks': checking(chainOf(2000)),
  '10,000 tasks': checking(chainOf(10_000)),
  'aliases that double': checking(['a0: &a0 x', ...doublings].join('\n')),
  'deep nesting': checking('['.repeat(1_000_000)),
  'nested loops': evaluating('let r = 1..100000; count(r, any(r, # < 0))'),
  'a list that doubles': evaluating('reduce(1..60, [#acc, #acc], 1)'),
  'many large texts': evaluating('map(1..1000, upper(repeat("a", 15000000)))'),
  'a large pattern': evaluating('"a" matches repeat("a{1000}", 500)'),
};

for (const [name, run] of Object.entries(CASES)) {
  const before = process.cpuUsage();
  const outcome = outcomeOf(run);
  const { user, system } = process.cpuUsage(before);
  console.log(
    `${name.padEnd(22)}${String(Math.round((user + system) / 1000)).padStart(6)} ms  ${outcome.slice(-OUTCOME_SHOWN)}`,
  );
}
