import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { headway } from '@/testing/product/cli';
import { manifest, SAYING } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

describe('a server with a self-signed certificate', () => {
  let server;
  let certFile;
  beforeAll(async () => {
    server = await startServer({ args: ['--tls-self-signed'], config: { server: { allowedHosts: ['ci.example'] } } });
    certFile = join(server.dataDir, 'self-signed.crt');
  });
  afterAll(() => server?.halt().then(() => server.stop()));

  async function apply(args, env = {}) {
    const { code, stderr } = await headway(['apply', '-f', '-', ...args], {
      input: JSON.stringify(manifest('WorkflowTemplate', { name: 'saying' }, SAYING)),
      env: { HEADWAY_SERVER: server.url, HEADWAY_TOKEN: server.token, HEADWAY_DATA_DIR: temporaryFolder(), ...env },
    });
    return code === 0 ? 'applied' : stderr;
  }

  async function send(path, headers) {
    const [response] = await once(get(server.url + path, { ca: readFileSync(certFile), headers }), 'response');
    return response.resume();
  }

  test('is reached by a command that trusts it, or is told not to check', async () => {
    const ways = [apply(['--ca-file', certFile]), apply([], { HEADWAY_DATA_DIR: server.dataDir }), apply(['-k'])];
    expect(await Promise.all(ways)).toEqual(['applied', 'applied', 'applied']);
  });

  test('is not reached otherwise, and the command says why', async () => {
    expect(await apply([], { HEADWAY_INSECURE_SKIP_VERIFY: 'false' })).toMatch(/not trusted.*--ca-file/);
    expect(await apply(['--server', server.url.replace('https', 'http')])).toContain('https://');
  });

  test('sets a Secure cookie, sends HSTS except to loopback names, and refuses its own name over HTTP', async () => {
    const { headers } = await send(`/?token=${server.token}`);
    expect(headers['set-cookie'][0]).toContain('Secure');
    expect(headers).not.toHaveProperty('strict-transport-security');
    const from = (origin) =>
      send('/api/v1/version', { host: 'ci.example', origin, authorization: `Bearer ${server.token}` });
    const hsts = { 'strict-transport-security': expect.stringContaining('max-age') };
    expect(await from('https://ci.example')).toMatchObject({ statusCode: 200, headers: hsts });
    expect(await from('http://ci.example')).toMatchObject({ statusCode: 403 });
  });
});

test.each([
  ['--tls-cert file', 'need each other'],
  ['--tls-self-signed --tls-cert file --tls-key file', 'only one of'],
  ['--tls-secret name', 'needs --mode cluster'],
  ['--tls-cert file --tls-key file', 'the certificate is not in PEM'],
])('serve %s is refused', async (args, message) => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, 'file'), '');
  const exit = await headway(['serve', '--port', '0', ...args.split(' ')], { cwd });
  expect(exit).toMatchObject({ code: 1, stderr: expect.stringContaining(message) });
});
