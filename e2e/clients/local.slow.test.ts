import { describe, onTestFinished, test } from 'vitest';
import { startServer } from '../support/server';
import { testArgoCli } from './argo-cli';
import { checkHera } from './hera';

describe('the argo CLI, in local mode', () => testArgoCli(startServer));

test('Hera builds a DAG of scripts, runs it and reads its outputs, in local mode', async () => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  await checkHera(server.api);
});
