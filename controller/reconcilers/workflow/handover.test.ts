import { expect, test } from 'vitest';
import { Repositories } from '@/controller/adapters/artifacts/repositories';
import { retry, terminate } from '@/controller/engine/actions';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { Bench } from '@/testing/workflow-controller';

const TWO_STEPS = JSON.stringify({
  spec: {
    entrypoint: 'main',
    templates: [
      { name: 'main', steps: [[{ name: 'a', template: 'work' }], [{ name: 'b', template: 'work' }]] },
      { name: 'work', container: { image: 'alpine', command: ['true'] } },
    ],
  },
});

async function restartWith(bench, bucket) {
  bench.options = {
    repositories: new Repositories({ objects: bench.store.objects, artifactRepository: { s3: { bucket } } }),
  };
  await bench.restart();
}

test.each([
  ['keeps its repository through a change of config and a retry', [{ name: 'out', s3: { key: 'k' } }], 'old'],
  ['that stored nothing gets the corrected repository when it is retried', [], 'new'],
])('a run %s', async (_, artifacts, afterRetry) => {
  const bench = new Bench();
  await bench.pass();
  await restartWith(bench, 'old');
  await bench.submit('wf', TWO_STEPS);
  await restartWith(bench, 'new');
  await bench.report('wf[0].a', { phase: 'Succeeded', outputs: { artifacts } });
  expect(bench.started.map(({ repository }) => repository.s3.bucket)).toEqual(['old', 'old']);
  await bench.report('wf[1].b', { phase: 'Failed' });
  await bench.store.runs.write(retry(bench.run('wf'), {}, bench.clock.now()));
  await bench.pass();
  expect(toArgoWorkflow(bench.run('wf')).status.artifactRepositoryRef).toEqual({
    default: true,
    artifactRepository: { s3: { bucket: afterRetry } },
  });
});

test('a draining controller finishes open runs, and does not touch a new one unless it is terminated', async () => {
  const bench = new Bench();
  await bench.submit('open', TWO_STEPS);
  bench.options = { isDraining: true };
  await bench.restart();
  await bench.submit('new', TWO_STEPS);
  for (const step of ['open[0].a', 'open[1].b']) await bench.report(step, { phase: 'Succeeded' });
  expect([bench.run('open').status.phase, bench.run('new').status]).toEqual([
    'Succeeded',
    { phase: 'Pending', epoch: 0 },
  ]);
  await bench.store.runs.write(terminate(bench.run('new')));
  await bench.pass();
  expect([bench.run('new').status.phase, bench.started.length]).toEqual(['Failed', 2]);
});
