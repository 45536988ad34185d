import { once } from 'node:events';
import { createServer } from 'node:http';
import { createServer as createTcpServer } from 'node:net';
import { generate } from 'selfsigned';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { TestPostgres, testAccess } from '@/testing/postgres';
import { sql } from '../sql/sql';
import { Postgres } from './postgres';

let server;
beforeAll(async () => {
  server = await TestPostgres.create();
});
afterAll(() => server?.remove());

async function isEncrypted(settings) {
  const postgres = new Postgres('it', { ...server.settings, ...settings }, {}, testAccess());
  try {
    const asked = sql`SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()`;
    return (await postgres.transaction('BEGIN', (query) => query(asked)))[0].ssl;
  } finally {
    await postgres.close();
  }
}

async function restartWithTls(connectionType) {
  const { private: key, cert } = await generate([{ name: 'commonName', value: 'db' }], { keyType: 'ec' });
  await server.stop();
  server.putFile('server.key', key);
  server.putFile('server.crt', cert);
  server.putFile('postgresql.auto.conf', 'ssl = on');
  server.putFile('pg_hba.conf', `${connectionType} all all 127.0.0.1/32 scram-sha-256`);
  await server.start();
}

test('each sslMode does what libpq does', async () => {
  const outcomes = () =>
    Promise.all(
      ['disable', 'allow', 'prefer', 'require', 'verify-full'].map((sslMode) =>
        isEncrypted({ sslMode }).catch(() => 'refused'),
      ),
    );
  expect(await outcomes()).toEqual([false, false, false, 'refused', 'refused']);
  await restartWithTls('hostnossl');
  expect(await outcomes()).toEqual([false, false, false, 'refused', 'refused']);
  await restartWithTls('hostssl');
  expect(await outcomes()).toEqual(['refused', true, true, true, 'refused']);
  await restartWithTls('host');
  expect(await outcomes()).toEqual([false, false, true, true, 'refused']);
  expect(await isEncrypted({ ssl: true, host: `127.0.0.1:${server.settings.port}`, port: 0 })).toBe(true);
});

async function listening(listener) {
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void listener.close());
  return listener.address().port;
}

/** Asks for a password in the clear, as RDS and Azure do, and gives what it is sent. */
async function passwordSent(settings, env) {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  let sent;
  const port = await listening(
    createTcpServer(async (socket) => {
      await once(socket, 'data');
      socket.write(Buffer.from('520000000800000003', 'hex'));
      sent = (await once(socket, 'data'))[0].subarray(5, -1).toString();
      socket.destroy();
    }),
  );
  const error = await isEncrypted({ port, sslMode: 'disable', passwordSecret: undefined, ...settings }).catch(
    (each) => each,
  );
  expect(error.message).not.toContain(sent);
  return { sent, port };
}

test('awsRDSToken signs a token for this host and user', async () => {
  const env = { AWS_ACCESS_KEY_ID: 'AKIATEST', AWS_SECRET_ACCESS_KEY: 'secret', AWS_EC2_METADATA_DISABLED: 'true' };
  for (const [region, expected] of [
    ['eu-west-1', 'eu-west-1'],
    ['', 'us-east-2'],
  ]) {
    const { sent, port } = await passwordSent(
      { awsRDSToken: { enabled: true, region } },
      { ...env, AWS_PROFILE: undefined, AWS_REGION: 'us-east-2' },
    );
    const token = new URL(`https://${sent}`);
    expect(token.host).toBe(`127.0.0.1:${port}`);
    expect(Object.fromEntries(token.searchParams)).toMatchObject({
      Action: 'connect',
      DBUser: 'headway',
      'X-Amz-Credential': expect.stringMatching(`^AKIATEST/\\d+/${expected}/rds-db/`),
    });
  }
});

test("azureToken asks this process's identity for a token to the database", async () => {
  const identity = createServer((request, response) => {
    const resource = new URL(request.url, 'http://identity').searchParams.get('resource');
    const answer = {
      access_token: `token for ${resource}`,
      expires_on: Math.floor(Date.now() / 1000) + 3600,
      resource,
    };
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer));
  });
  // With these, the SDK asks only this endpoint, as on App Service.
  const env = {
    AZURE_TOKEN_CREDENTIALS: 'ManagedIdentityCredential',
    IDENTITY_ENDPOINT: `http://127.0.0.1:${await listening(identity)}/token`,
    IDENTITY_HEADER: 'header',
  };
  env.AZURE_POD_IDENTITY_AUTHORITY_HOST = env.IDENTITY_ENDPOINT;
  const { sent } = await passwordSent({ azureToken: { enabled: true } }, env);
  expect(sent).toBe('token for https://ossrdbms-aad.database.windows.net');
});
