import { expect, onTestFinished, test } from 'vitest';
import { sampleAction, shellSpec } from '@/testing/flyte';
import { startServer } from '@/testing/product/server';

test("apply refuses a TaskAction while Flyte is off, and one that Flyte's CRD would refuse", async () => {
  const [off, on] = await Promise.all([startServer(), startServer({ config: { flyte: { enabled: true } } })]);
  onTestFinished(async () => {
    await Promise.all([off.stop(), on.stop()]);
  });
  await expect(off.api.apply(sampleAction('default', 'a0', shellSpec('true')))).rejects.toThrow(
    /flyte: \{enabled: true\}/,
  );
  const faulty = sampleAction('default', 'a0', { runName: 'r'.repeat(31), project: undefined });
  await expect(on.api.apply(faulty)).rejects.toThrow(/(?=.*spec\.runName)(?=.*spec\.project)/);
  await expect(on.api.call('DELETE', '/api/headway/task-actions/default/run-a0')).rejects.toThrow(/not found/);
});
