import { describe, onTestFinished, test } from 'vitest';
import { testArgoCli } from '@/testing/clients/argo-cli';
import { checkHera } from '@/testing/clients/hera';
import { startServer } from '@/testing/product/server';

describe('the argo CLI, in local mode', () => testArgoCli(startServer));
describe('the argo CLI over gRPC, in local mode', () => testArgoCli(startServer, 'gRPC'));

test('Hera builds a DAG of scripts, runs it and reads its outputs, in local mode', async () => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  await checkHera(server.api);
});
