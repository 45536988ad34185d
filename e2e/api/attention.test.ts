// What needs a person, as the built product tells it: to real receivers, to `headway why`, and to Prometheus.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { createSelfSigned } from '@/controller/start/self-signed';
import { temporaryFolder } from '@/testing/folder';
import { manifest, script, shell, specOf } from '@/testing/product/manifests';
import { startHook, startMailServer } from '@/testing/product/receivers';
import { startServer } from '@/testing/product/server';
import { until } from '@/testing/product/until';

async function serverWith(config, env) {
  const server = await startServer({ config, env });
  onTestFinished(() => server.stop());
  return server;
}

const secret = (stringData) => ({ apiVersion: 'v1', kind: 'Secret', metadata: { name: 'alerts' }, stringData });
const from = (key) => ({ name: 'alerts', key });

test("a failure reaches a webhook, Slack and a mailbox; the run's text stays text, and no secret is logged", async () => {
  const [hook, slack, mail] = await Promise.all([startHook(), startHook(), startMailServer('s3cret')]);
  const email = {
    host: '127.0.0.1',
    port: mail.port,
    from: 'headway@example.com',
    toSecret: from('to'),
    username: 'ada',
    passwordSecret: from('password'),
  };
  const server = await serverWith({
    server: { publicUrl: 'https://headway.example.com/' },
    notifications: [
      { name: 'hook', events: ['failed'], webhook: { url: hook.url } },
      { name: 'chat', slack: { urlSecret: from('slack') } },
      { name: 'mail', match: 'namespace:default', email },
    ],
  });
  const values = { slack: `${slack.url}/T0/hush\n`, to: 'on-call@example.com' };
  await server.api.apply(secret({ ...values, password: 'wr0ng' }));
  slack.status = 302;
  await server.api.submit(
    script('etl', String.raw`printf '<!channel> *a* & <http://evil|b>\nBcc: eve@example.com\n'; exit 3`),
  );

  const errors = async () =>
    (await server.api.call('GET', '/api/headway/notifications')).deliveries.flatMap(({ error }) => error ?? []);
  await until('two deliveries to fail', async () => (await errors()).length === 2);
  expect((await errors()).sort()).toEqual([
    'it answered with status 302',
    'it did not accept the user name and password (EAUTH 535)',
  ]);
  slack.status = 200;
  await server.api.apply(secret({ ...values, password: 's3cret' }));
  await until('all three messages', () => hook.bodies.length && slack.bodies.length && mail.mails.length);

  expect(hook.bodies).toMatchObject([
    {
      id: expect.any(String),
      event: 'failed',
      namespace: 'default',
      name: 'etl',
      message: expect.stringContaining('Exit code 3'),
      lines: ['<!channel> *a* & <http://evil|b>', 'Bcc: eve@example.com'],
      url: expect.stringMatching(/^https:\/\/headway.example.com\/workflows\/default\/etl\?.*nodeId=etl$/),
    },
  ]);
  expect(slack.bodies).toMatchObject([
    { mrkdwn: false, text: expect.stringContaining('&lt;!channel&gt; *a* &amp; &lt;http://evil|b&gt;') },
  ]);
  const [{ subject, to, bcc, text, messageId }] = mail.mails;
  expect([subject, to.text, bcc, messageId]).toEqual([
    '[Headway] Failed: default/etl',
    'on-call@example.com',
    undefined,
    `<${hook.bodies[0].id}@headway>`,
  ]);
  expect(text).toContain('│ Bcc: eve@example.com');
  expect(server.program.stderr).toContain('a notification was not delivered');
  expect(server.program.stderr).not.toMatch(/hush|wr0ng|s3cret|on-call@/);
});

test('mail goes over both kinds of TLS, to a server whose authority is in NODE_EXTRA_CA_CERTS', async () => {
  const pair = await createSelfSigned(['127.0.0.1'], Date.now());
  const authorities = join(temporaryFolder(), 'ca.pem');
  writeFileSync(authorities, pair.cert);
  const secured = { disabledCommands: [], allowInsecureAuth: false };
  const servers = {
    implicit: await startMailServer('s3cret', { ...secured, ...pair, secure: true }),
    starttls: await startMailServer('s3cret', { ...secured, ...pair }),
  };
  const login = { host: '127.0.0.1', from: 'a@example.com', to: 'b@example.com', username: 'ada', password: 's3cret' };
  const notifications = Object.entries(servers).map(([tls, { port }]) => ({
    name: tls,
    email: { ...login, port, tls },
  }));
  const server = await serverWith({ notifications }, { NODE_EXTRA_CA_CERTS: authorities });
  for (const [name, { mails }] of Object.entries(servers)) {
    await server.api.call('POST', `/api/headway/notifications/${name}/trial`, {});
    await until(`the mail by ${name}`, () => mails.length);
    expect(mails).toMatchObject([{ subject: '[Headway] A trial message', isEncrypted: true }]);
  }
});

test('a message that waits for its receiver outlives a crash, and so does "seen"', async () => {
  const hook = await startHook();
  hook.status = 503;
  const env = { HEADWAY_READ_ONLY_TOKEN: 'a-token-that-can-only-read' };
  const server = await serverWith({ notifications: [{ name: 'hook', webhook: { url: hook.url } }] }, env);
  await server.api.submit(script('etl', 'exit 3'));
  await until('an attempt', () => hook.requests);
  const ids = Object.keys((await server.api.call('GET', '/api/headway/attention')).episodes);
  const reader = new server.api.constructor(server.url, env.HEADWAY_READ_ONLY_TOKEN);
  await expect(reader.call('POST', '/api/headway/attention/seen', { ids })).rejects.toThrow('403');
  await server.api.call('POST', '/api/headway/attention/seen', { ids });
  await server.halt('SIGKILL');
  hook.status = 200;
  await server.restart();
  await server.api.call('POST', '/api/headway/notifications/hook/trial', {});
  await until('both messages', () => hook.bodies.length === 2);
  expect(hook.bodies).toMatchObject([{ id: ids[0], event: 'failed' }, { event: 'trial' }]);
  expect(Object.values((await server.api.call('GET', '/api/headway/attention')).episodes)).toMatchObject([
    { seenBy: 'admin' },
  ]);
});

test('`why` exits 2 on a deadlock and names a suspicion, and the metrics have all that the shipped alerts read', async () => {
  const hook = await startHook();
  hook.status = 503;
  const server = await serverWith({
    attention: { quietAfterSeconds: 2 },
    notifications: [{ name: 'hook', webhook: { url: hook.url } }],
  });
  const synchronization = { mutexes: [{ name: 'm' }] };
  await server.api.submit(
    manifest(
      'Workflow',
      { name: 'knot' },
      { ...specOf({ ...shell('main', 'true'), synchronization }), synchronization },
    ),
  );
  await server.api.submit(script('sleeper', 'exec sleep 600'));
  const cron = {
    schedules: ['@every 1s'],
    workflowSpec: specOf({ name: 'main', suspend: { duration: '0' } }),
    stopStrategy: { expression: 'cronworkflow.succeeded >= 1' },
  };
  await server.api.apply(manifest('CronWorkflow', { name: 'once' }, cron));
  const metrics = await until('the metrics', async () => {
    const text = await (await server.api.fetch('/metrics')).text();
    return /kind="stalled",seen="false"} [1-9]/.test(text) && /last_success_timestamp_seconds{/.test(text) && text;
  });
  expect(metrics).toContain('headway_attention{kind="stuck",seen="false"} 1');
  expect(metrics).toMatch(/^headway_oldest_open_run_seconds [1-9]/m);
  const shipped = ['alerts.yaml', 'dashboard.json']
    .map((name) => readFileSync(`deploy/monitoring/${name}`, 'utf8'))
    .join();
  expect(shipped.match(/\b(headway|argo_workflows)_\w+/g).filter((name) => !metrics.includes(`\n${name}`))).toEqual([]);

  const [knot, sleeper] = await Promise.all(['knot', 'sleeper'].map((name) => server.cli(['why', name])));
  expect(knot).toMatchObject({
    code: 2,
    stdout: expect.stringMatching(/Stuck: .*waits on itself.\n {2}knot waits for mutex m/),
  });
  expect(sleeper).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/May be stalled.*no output[^]*only a suspicion/),
  });
});
