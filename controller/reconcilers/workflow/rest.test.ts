import { expect, it } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Bench } from '@/testing/workflow-controller';

it('takes all the results that come while a store rests into one write', async () => {
  const bench = new Bench();
  const names = ['a', 'b', 'c'];
  await bench.submit('wf', workflow({ steps: [names.map((name) => ({ name, template: 'own' }))] }, [leaf('own')]));
  bench.store.runs.waitForThrottle = () => new Promise((resolve) => bench.clock.after(500, resolve));
  await bench.restart();
  const written = [];
  bench.rejection = ({ status }) => void written.push(status.phase);
  for (const name of names) await bench.report(`wf[0].${name}`, { phase: 'Succeeded' }, 100);
  await bench.pass(2000);
  expect(written).toEqual(['Succeeded']);
});
