import { once } from 'node:events';
import { createServer } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { SERVICE_ACCOUNT } from '@/controller/adapters/kubernetes/pod-kinds';
import { SECRET } from '@/lib/model/kinds';
import { freshNamespace, kubectl, POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { waiting } from '@/testing/product/manifests';
import { Browser, startProvider } from '@/testing/product/oidc-provider';
import { startServer } from '@/testing/product/server';

const ARGO = 'workflows.argoproj.io';
const USERS = {
  ada: { email: 'ada@example.com', email_verified: true, name: 'Ada', preferred_username: 'al', groups: ['data'] },
  bob: { email: 'bob@example.com', groups: ['staff'] },
  eve: { email: 'eve@example.com', groups: ['system:masters'] },
};

async function grant(namespace, role, verbs, subject) {
  await kubectl(['-n', namespace, 'create', 'role', role, `--verb=${verbs}`, '--resource=workflows.argoproj.io']);
  await kubectl(['-n', namespace, 'create', 'rolebinding', role, `--role=${role}`, subject]);
}

async function account(namespace, name, rule, precedence) {
  const annotations = { [`${ARGO}/rbac-rule`]: rule, [`${ARGO}/rbac-rule-precedence`]: precedence };
  await (await testCluster()).create(SERVICE_ACCOUNT, { metadata: { namespace, name, annotations } });
  return `--serviceaccount=${namespace}:${name}`;
}

/** `settings` makes the config from the server's address. */
async function start(settings, env) {
  const spare = createServer();
  await once(spare.listen(0, '127.0.0.1'), 'listening');
  const { port } = spare.address();
  const url = `http://127.0.0.1:${port}`;
  const provider = await startProvider(`${url}/oauth2/callback`, USERS);
  onTestFinished(() => provider.close());
  const { issuer, clientId, clientSecret } = provider.settings;
  const kube = await testCluster();
  const { metadata } = await kube.create(SECRET, {
    metadata: { namespace: kube.namespace, generateName: 'headway-test-' },
    stringData: { clientId, clientSecret },
  });
  onTestFinished(() => kube.delete(SECRET, metadata));

  const key = (name) => ({ name: metadata.name, key: name });
  const config = settings(url);
  const scopes = ['email', 'groups', 'profile'];
  const sso = { issuer, clientId: key('clientId'), clientSecret: key('clientSecret'), scopes, ...config.sso };
  await once(spare.close(), 'close');
  const args = ['--mode', 'attach', '--port', String(port)];
  const server = await startServer({ args, config: { ...config, sso }, env });
  onTestFinished(async () => {
    await server.stop();
    expect(server.program.stderr).not.toContain(clientSecret);
  });

  return async (login) => {
    const browser = new Browser();
    const arrived = await browser.signIn(`${url}/oauth2/redirect?redirect=/api/v1/userinfo`, login);
    const workflows = (namespace, init) => browser.open(`${url}/api/v1/workflows/${namespace}`, init);
    const submit = (namespace, workflow = waiting(login)) =>
      workflows(namespace, {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ workflow }),
      });
    return { arrived, submit, list: async (namespace) => (await workflows(namespace)).status };
  };
}

test('with sso.rbac off, a user has the rights that are bound to their group, and no rule counts', async () => {
  const namespace = await freshNamespace();
  await grant(namespace, 'data', 'list', '--group=oidc:data');
  await grant(namespace, 'all', 'list', await account(namespace, 'all', 'true'));
  const signIn = await start((url) => ({
    namespace,
    server: { publicUrl: `${url}/` },
    sso: { rbac: { enabled: false } },
  }));
  const [ada, eve] = [await signIn('ada'), await signIn('eve')];
  expect([await ada.list(namespace), await eve.list(namespace)]).toEqual([200, 403]);
});

test("with Argo's Helm defaults, a user has the rights of the service account whose rule they match", async () => {
  const namespace = await freshNamespace();
  await grant(namespace, 'writer', 'create', await account(namespace, 'writer', "'data' in groups", '1'));
  await account(namespace, 'reader', "'staff' in groups || 'data' in groups");
  await grant(namespace, 'accounts', 'list', `--group=system:serviceaccounts:${namespace}`);
  await grant(namespace, 'bob', 'create', '--user=oidc:bob@example.com');
  const signIn = await start(() => ({ namespace, sso: { redirectUrl: '', rbac: { enabled: true } } }));

  const ada = await signIn('ada');
  expect(await ada.arrived.json()).toEqual({
    issuer: 'argo-server',
    subject: 'ada',
    name: 'Ada',
    email: 'ada@example.com',
    emailVerified: true,
    groups: ['data'],
    serviceAccountNamespace: namespace,
    serviceAccountName: 'writer',
  });
  const forged = waiting('hers', { labels: { [`${ARGO}/actor-preferred-username`]: 'bob' } });
  expect((await (await ada.submit(namespace, forged)).json()).metadata.labels).toEqual({
    [`${ARGO}/creator`]: 'ada',
    [`${ARGO}/creator-email`]: 'ada.at.example.com',
    [`${ARGO}/creator-preferred-username`]: 'al',
  });

  const bob = await signIn('bob');
  expect([await bob.list(namespace), (await bob.submit(namespace)).status]).toEqual([200, 403]);
  const { arrived } = await signIn('eve');
  expect([arrived.status, await arrived.text()]).toEqual([401, expect.stringContaining('No service account')]);

  await kubectl(['-n', namespace, 'delete', 'serviceaccount', 'reader']);
  await expect.poll(() => bob.list(namespace), POLL_OPTIONS).toBe(401);
});

test("under delegation, a namespace's own service account gives rights there alone", async () => {
  const [home, team, other] = [await freshNamespace(), await freshNamespace(), await freshNamespace()];
  await account(home, 'login', 'true');
  const member = await account(team, 'member', "'data' in groups", '1');
  await grant(team, 'member', 'list', member);
  await grant(other, 'member', 'list', member);
  const env = { SSO_DELEGATE_RBAC_TO_NAMESPACE: 'true' };
  const signIn = await start(() => ({ sso: { rbac: { enabled: true, namespace: home } } }), env);
  const [ada, bob] = [await signIn('ada'), await signIn('bob')];
  expect([await ada.list(team), await ada.list(other), await bob.list(team)]).toEqual([200, 403, 403]);
});
