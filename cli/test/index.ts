import type { Config } from '@/controller/config/schema';
import { Subjects } from '@/controller/workflow-tests/expect/choose';
import { Coverage, type CoverageReport } from '@/controller/workflow-tests/expect/coverage';
import { runTest, type TestContext, type TestOutcome } from '@/controller/workflow-tests/expect/run-test';
import { nameOf, type Source } from '@/controller/workflow-tests/play/subject';
import { groupBy } from '@/lib/base/maps';
import { formatDuration, plural } from '@/lib/format/quantities';
import { formatFault } from '@/lib/language/fault';
import { HeadwayError } from '@/lib/model/errors';
import { TEST_KIND } from '@/lib/model/workflow-test';
import { harmless } from '../terminal';
import { TestFiles } from './files';
import { configOf, settingsOf, type TestFlags } from './flags';
import { type Case, writeJunit } from './junit';
import { faultJson, placeText, printCase, treeOf } from './print';
import type { RealSteps } from './real-steps';

interface Result extends Case {
  readonly problems: TestOutcome['problems'];
}

function resultOf(
  name: string,
  file: string,
  { problems, played }: TestOutcome,
  tookMs = 0,
  log: readonly string[] = [],
): Result {
  if (problems.length === 0) return { name, file, tookMs, problems, outcome: 'passed', lines: [] };
  const said = problems.flatMap(({ difference, ...fault }) =>
    difference
      ? [`${placeText(fault)}: ${fault.message}`, `  expected: ${difference.expected}`, `  got:      ${difference.got}`]
      : formatFault(fault, fault.file),
  );
  const tree = played?.run.nodes.size ? ['', ...treeOf(played)] : [];
  const outcome = problems.every(({ difference }) => difference) ? 'failed' : 'error';
  return { name, file, tookMs, problems, outcome, lines: [...said, ...tree, ...log] };
}

/** The local runner is slow to load, so that waits for the first step that needs it. */
function realStepsOf(flags: TestFlags, config: Config, log: string[]): TestContext['realSteps'] {
  return (subject) => {
    let steps: RealSteps | undefined;
    return {
      async runForReal(...request) {
        steps ??= await (await import('./real-steps')).RealSteps.open(subject, flags.runtime, config);
        return steps.run(...request);
      },
      async close() {
        log.push(...(steps?.logLines ?? []));
        await steps?.close();
      },
    };
  };
}

function printSummary(results: readonly Result[], { templates, branches, unreached }: CoverageReport): void {
  if (templates.total > 0) {
    const sides = branches.total > 0 ? `, and ${branches.reached} of ${branches.total} \`when\` branches` : '';
    console.log(`\nReached ${templates.reached} of ${plural(templates.total, 'template')}${sides}.`);
  }
  for (const { file, message, ...position } of unreached)
    console.log(harmless(`  ${placeText({ file, position })}: ${message}`));
  const count = (wanted: Case['outcome']): number => results.filter(({ outcome }) => outcome === wanted).length;
  const parts = [
    `${count('passed')} passed`,
    count('failed') > 0 && `${count('failed')} failed`,
    count('error') > 0 && `${count('error')} in error`,
  ];
  console.log(`${plural(results.length, 'test')}: ${parts.filter(Boolean).join(', ')}.`);
}

function printJson(results: readonly Result[], coverage: CoverageReport): void {
  const tests = results.map(({ name, file, outcome, problems }) => ({
    name,
    file,
    outcome,
    problems: problems.map((problem) => ({ ...faultJson(problem), ...problem.difference })),
  }));
  console.log(JSON.stringify({ tests, coverage }, null, 2));
}

export async function testCommand(paths: readonly string[], flags: TestFlags): Promise<void> {
  if (flags.parameter) throw new HeadwayError('Invalid', "-p goes with --failures; a test has its own 'parameters'");
  const files = new TestFiles();
  const { tests, faults } = await files.find(paths);
  if (tests.length + faults.length === 0) {
    const hint = 'to check a workflow that has no tests, add --failures';
    throw new HeadwayError('Invalid', `found no ${TEST_KIND} in ${paths.join(', ')}; ${hint}`);
  }
  const config = await configOf(flags);
  const [subjects, coverage] = [new Subjects(settingsOf(config)), new Coverage()];
  const results: Result[] = [];
  const add = (result: Result, remark?: string): void => {
    results.push(result);
    if (flags.output === 'text') printCase(result, remark);
  };
  const runOne = async (test: Source): Promise<void> => {
    const [startedMs, log]: [number, string[]] = [performance.now(), []];
    const realSteps = realStepsOf(flags, config, log);
    const outcome = await runTest(test, { subjects, read: (...request) => files.read(...request), realSteps });
    const { subject, played } = outcome;
    if (subject && played) coverage.add(subject, played.run);
    const remark = played?.elapsedMs ? `${formatDuration(played.elapsedMs)} on the virtual clock` : undefined;
    add(resultOf(nameOf(test) || test.file, test.file, outcome, performance.now() - startedMs, log), remark);
  };
  for (const [file, problems] of groupBy(faults, (fault) => fault.file)) add(resultOf(file, file, { problems }));
  for (const test of tests) await runOne(test);
  (flags.output === 'json' ? printJson : printSummary)(results, coverage.report());
  if (flags.junit) await writeJunit(flags.junit, results);
  if (results.some(({ outcome }) => outcome !== 'passed')) process.exitCode = 1;
}
