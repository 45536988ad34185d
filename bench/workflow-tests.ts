// 100 WorkflowTests of a workflow of 20 steps, from the start of `headway test` to its exit.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dumpYaml } from '@/lib/language/yaml/dump';
import { headway, Program } from '@/testing/product/cli';
import { medianOf, timedMs, timeText } from './support/timing';

const [STEPS, TESTS, TRIES] = [20, 100, 5];

const tasks = Array.from({ length: STEPS }, (_, index) => ({
  name: `step-${index}`,
  template: 'work',
  dependencies: index > 0 ? [`step-${index - 1}`] : [],
  arguments: {
    parameters: [{ name: 'input', value: index > 0 ? `{{tasks.step-${index - 1}.outputs.result}}` : 'start' }],
  },
}));
const work = {
  name: 'work',
  inputs: { parameters: [{ name: 'input' }] },
  retryStrategy: { limit: 2, backoff: { duration: '1h' } },
  container: { image: 'private.example.com/work', command: ['work', '{{inputs.parameters.input}}'] },
};
const workflow = {
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'Workflow',
  metadata: { name: 'chain' },
  spec: { entrypoint: 'main', templates: [{ name: 'main', dag: { tasks } }, work] },
};

/** Every test runs all the steps, and one of them twice. */
function testOf(index: number): object {
  const step = `step-${index % STEPS}`;
  return {
    apiVersion: 'headway.dev/v1',
    kind: 'WorkflowTest',
    metadata: { name: `test-${index}` },
    spec: {
      files: ['workflow.yaml'],
      stubs: [{ step, attempts: [{ exitCode: 1, duration: '23h' }, { result: `result-${index}` }] }],
      expect: { phase: 'Succeeded', elapsed: '24h', steps: { [step]: { attempts: 2, result: `result-${index}` } } },
    },
  };
}

async function measure(title: string, args: readonly string[]): Promise<void> {
  const succeed = async (): Promise<void> => {
    const { code, stdout, stderr } = await headway(['test', ...args]);
    if (code !== 0) throw new Error(stdout + stderr);
  };
  console.log(`${title}: ${timeText(await medianOf(TRIES, () => timedMs(succeed)))} (median of ${TRIES})`);
}

const folder = await mkdtemp(join(tmpdir(), 'headway-bench-'));
try {
  const tests = Array.from({ length: TESTS }, (_, index) => dumpYaml(testOf(index)));
  await writeFile(join(folder, 'workflow.yaml'), dumpYaml(workflow));
  await writeFile(join(folder, 'tests.yaml'), tests.join('---\n'));
  const nodeMs = await medianOf(TRIES, () => timedMs(() => new Program(process.execPath, ['-e', '0']).exit));
  console.log(`Node, with nothing to run: ${timeText(nodeMs)}`);
  await measure(`${TESTS} tests of ${STEPS} steps`, [folder]);
  await measure('--failures, of the same workflow', ['--failures', join(folder, 'workflow.yaml')]);
} finally {
  await rm(folder, { recursive: true });
}
