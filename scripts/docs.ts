// Writes the manual's reference tables from the source, and checks its links: `npm run docs [-- --check]`.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { HELP_TOPICS } from '@/lib/manual/topics';
import { commandTables } from './docs/commands';
import { configTables } from './docs/config';
import { brokenLinks, brokenTopics } from './docs/links';
import { metricTables } from './docs/metrics';
import { routeTables } from './docs/routes';
import { fillTables } from './docs/tables';

/** As `npm run format` would leave it. */
function formatted(markdown: string, file: string): string {
  return execFileSync('npx', ['biome', 'format', `--stdin-file-path=${file}`], { input: markdown, encoding: 'utf8' });
}

const { values } = parseArgs({ options: { check: { type: 'boolean' } } });
const tables = {
  'docs/cli.md': commandTables(),
  'docs/configuration.md': configTables(),
  'docs/metrics.md': await metricTables(),
  'docs/api.md': routeTables(),
};
const faults: string[] = [];
for (const [file, own] of Object.entries(tables)) {
  const found = readFileSync(file, 'utf8');
  const wanted = formatted(fillTables(found, own, file), file);
  if (wanted === found) continue;
  if (values.check) faults.push(`${file} is out of date. Run \`npm run docs\`.`);
  else writeFileSync(file, wanted);
}
const pages = [...readdirSync('.'), ...readdirSync('docs').map((name) => `docs/${name}`)];
faults.push(...pages.filter((file) => file.endsWith('.md')).flatMap(brokenLinks), ...brokenTopics(HELP_TOPICS));
for (const fault of faults) console.error(fault);
if (faults.length > 0) process.exitCode = 1;
