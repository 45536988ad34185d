import { expect, test } from 'vitest';
import { Installation } from '@/testing/cluster/replicas';
import { Program } from '@/testing/product/cli';

test('the browser tests that are tagged @core pass in cluster mode', { timeout: 900_000 }, async () => {
  const installation = await Installation.forTest();
  const { url, token } = await installation.start();
  const env = { HEADWAY_SERVER: url, HEADWAY_TOKEN: token, HEADWAY_NAMESPACE: installation.namespace };
  const { code, stdout } = await new Program('npx', ['playwright', 'test', '--grep', '@core'], { env }).exit;
  expect(code, stdout).toBe(0);
});
