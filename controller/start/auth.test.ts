import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { chosenAuthMethods, openAuth } from './auth';

const onCluster = (more) => ({ mode: 'cluster', host: '0.0.0.0', config: {}, tokens: {}, ...more });

test('off local mode the server has a token only if it is given one', async () => {
  expect(chosenAuthMethods(onCluster())).toEqual(['kubernetes']);
  expect(chosenAuthMethods(onCluster({ mode: 'attach', tokens: { full: 'given' } }))).toEqual(['token', 'kubernetes']);
  expect(() => chosenAuthMethods(onCluster({ auth: ['token'] }))).toThrow('needs a token in HEADWAY_TOKEN');
  const dataDir = temporaryFolder();
  const { generatedToken } = await openAuth(['token'], onCluster({ dataDir, tokens: { readOnly: 'given' } }));
  expect([generatedToken, existsSync(join(dataDir, 'token'))]).toEqual([undefined, false]);
});

test('a configured sso is on, and cannot be left out unnoticed', () => {
  expect(chosenAuthMethods(onCluster({ config: { sso: {} } }))).toEqual(['kubernetes', 'sso']);
  expect(() => chosenAuthMethods(onCluster({ config: { sso: {} }, auth: ['kubernetes'] }))).toThrow(
    '--auth leaves it out',
  );
});
