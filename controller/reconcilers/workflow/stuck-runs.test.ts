// Ways in which runs are known to get stuck in other engines.
import { describe, expect, it } from 'vitest';
import { HeadwayError } from '@/lib/model/errors';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { workflow } from '@/testing/engine/manifests';
import { Bench } from '@/testing/workflow-controller';

const oneStep = (template) => workflow({ dag: { tasks: [{ name: 'a', template }] } });

describe('a step reports progress', () => {
  it('each value is stored with no time passing, and a finished step is full', async () => {
    const bench = new Bench();
    await bench.submit('wf', oneStep('work'));
    const shown = () => toArgoWorkflow(bench.run('wf')).status.progress;
    for (const done of [1, 2, 3]) {
      await bench.report('wf.a', { progress: { done, total: 4 } }, 0);
      expect(shown()).toBe(`${done}/4`);
    }
    await bench.report('wf.a', { phase: 'Succeeded' });
    expect(shown()).toBe('4/4');
  });
});

describe("the store rejects an invalid object's failed status", () => {
  it.each(['Conflict', 'Invalid', 'Forbidden', 'TooManyRequests', 'Unavailable'])(
    'as %s: the run says so, and the write is retried until the ending is stored',
    async (code) => {
      const bench = new Bench();
      bench.rejection = () => new HeadwayError(code, 'exceeded quota');
      await bench.submit('wf', oneStep('missing'));
      await bench.pass(3_600_000);
      const { metadata, status } = bench.run('wf');
      expect(status.phase).toBe('Pending');
      expect(bench.controller.insight.writeWait(metadata)).toMatchObject({ kind: 'write', error: 'exceeded quota' });

      bench.rejection = () => undefined;
      await bench.pass(10_000);
      expect(bench.run('wf').status).toMatchObject({
        phase: 'Failed',
        message: expect.stringContaining('invalid spec'),
      });
      expect(bench.controller.insight.writeWait(metadata)).toBeUndefined();
    },
  );

  it('a status that can never be stored gives way to an Error that can, and stops no other run', async () => {
    const bench = new Bench();
    bench.rejection = ({ nodes }) =>
      nodes.named('big.a')?.outputs ? new HeadwayError('TooLarge', 'request is too large') : undefined;
    await bench.submit('big', oneStep('work'));
    await bench.submit('small', oneStep('work'));
    await bench.report('big.a', { phase: 'Succeeded', outputs: { result: 'a lot' } });
    await bench.report('small.a', { phase: 'Succeeded' });
    expect(bench.run('big').status).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('request is too large'),
    });
    expect([bench.run('big').nodes.group('open').size, bench.run('small').status.phase]).toEqual([0, 'Succeeded']);
  });

  it('nothing starts whose intent was not stored', async () => {
    const bench = new Bench();
    bench.rejection = () => new HeadwayError('Unavailable', 'no');
    await bench.submit('wf', oneStep('work'));
    expect(bench.started).toEqual([]);
  });
});
