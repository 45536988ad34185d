import { describe, test } from 'vitest';
import { testArgoCli } from '@/testing/clients/argo-cli';
import { checkHera } from '@/testing/clients/hera';
import { Installation } from '@/testing/cluster/replicas';

describe('the argo CLI, in cluster mode', () =>
  testArgoCli(async () => {
    const installation = await Installation.create();
    return { api: (await installation.start()).own, stop: () => installation.remove() };
  }));

test('Hera builds a DAG of scripts, runs it and reads its outputs, in cluster mode', { timeout: 300_000 }, async () => {
  await checkHera((await (await Installation.forTest()).start()).own);
});
