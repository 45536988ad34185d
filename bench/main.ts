// `npm run bench`: see CONTRIBUTING.md.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const PARTS = [
  'local',
  'many-runs',
  'fairness',
  'cli-start',
  'workflow-tests',
  'language',
  'edges',
  'dashboard',
  'large-outputs',
  'cluster',
  'differential',
  'soak',
];

/** In a process of its own, so that one part's memory does not count against the next. */
function run(part: string, args: readonly string[]): void {
  console.log(`\n${part}`);
  const file = fileURLToPath(new URL(`${part}.ts`, import.meta.url));
  const { status } = spawnSync(process.execPath, [...process.execArgv, file, ...args], { stdio: 'inherit' });
  if (status !== 0) process.exit(status ?? 1);
}

const [part, ...args] = process.argv.slice(2);
if (part === undefined) {
  // The cluster is measured only when it is asked for, since KUBECONFIG may name one that is in use. The soak takes hours.
  for (const each of PARTS.filter((name) => !['cluster', 'differential', 'soak'].includes(name))) run(each, []);
} else if (PARTS.includes(part)) {
  run(part, args);
} else {
  console.error(`Usage: npm run bench [-- ${PARTS.join(' | ')} [arguments]]`);
  process.exitCode = 2;
}
