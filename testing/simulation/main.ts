// `npm run sim`: see CONTRIBUTING.md.
import { readFileSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { messageOf } from '@/lib/model/json';
import { RULES } from './rules';
import { type Scenario, scenarioOf } from './scenario';
import { shrink } from './shrink';
import { simulate } from './simulate';

const USAGE = `Usage: npm run sim -- --seed N [--trace] [--shrink FILE]
       npm run sim -- --scenario FILE [--trace]
       npm run sim -- --seeds N [--from M] [--minutes T] [--rule NAME] [--bail]`;
const FAILURES_SHOWN = 20;
const OPTIONS = {
  seed: { type: 'string' },
  scenario: { type: 'string' },
  trace: { type: 'boolean' },
  shrink: { type: 'string' },
  seeds: { type: 'string' },
  from: { type: 'string', default: '1' },
  minutes: { type: 'string' },
  rule: { type: 'string' },
  bail: { type: 'boolean' },
} as const;

function refuse(message: string): never {
  console.error(message);
  return process.exit(2);
}

function wholeNumber(text: string | undefined): number {
  return text !== undefined && /^\d+$/.test(text) ? Number(text) : refuse(USAGE);
}

function flags(): ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>['values'] {
  try {
    return parseArgs({ options: OPTIONS }).values;
  } catch (error) {
    return refuse(`${messageOf(error)}\n${USAGE}`);
  }
}

const values = flags();
const rule = RULES.find((each) => each === values.rule);
if (values.rule && !rule) refuse(`The rules are: ${RULES.join(', ')}`);

async function replay(scenario: Scenario): Promise<boolean> {
  const { digest, breach, steps, fired } = await simulate(scenario, {
    rule,
    print: values.trace ? console.log : undefined,
  });
  console.log(`seed ${scenario.seed}: digest ${digest}, ${steps} steps, faults ${JSON.stringify(fired)}`);
  if (!breach) return true;
  console.log(`breach of ${breach.rule}: ${breach.detail}`);
  if (values.shrink) writeFileSync(values.shrink, `${JSON.stringify(await shrink(scenario, breach.rule), null, 2)}\n`);
  return false;
}

async function runRange(from: number, count: number): Promise<boolean> {
  const untilMs = values.minutes ? Date.now() + wholeNumber(values.minutes) * 60_000 : Number.POSITIVE_INFINITY;
  const fired = new Map<string, number>();
  let [ran, failed, steps] = [0, 0, 0];
  for (; ran < count && failed < (values.bail ? 1 : FAILURES_SHOWN) && Date.now() < untilMs; ran += 1) {
    const simulation = await simulate(scenarioOf(from + ran), { rule });
    steps += simulation.steps;
    for (const [name, times] of Object.entries(simulation.fired)) fired.set(name, (fired.get(name) ?? 0) + times);
    if (!simulation.breach || (rule && simulation.breach.rule !== rule)) continue;
    failed += 1;
    console.log(`seed ${from + ran}: breach of ${simulation.breach.rule}: ${simulation.breach.detail.slice(0, 300)}`);
  }
  console.log(
    `seeds ${from} to ${from + ran - 1}, ${steps} steps; faults fired: ${[...fired]
      .sort(([a], [b]) => a.localeCompare(b))
      .map((each) => each.join(' '))
      .join(', ')}`,
  );
  console.log(`simulation: ${ran - failed} passed, ${failed} failed`);
  return failed === 0;
}

const passed = values.seeds
  ? await runRange(wholeNumber(values.from), wholeNumber(values.seeds))
  : await replay(
      values.scenario ? JSON.parse(readFileSync(values.scenario, 'utf8')) : scenarioOf(wholeNumber(values.seed)),
    );
process.exitCode = passed ? 0 : 1;
