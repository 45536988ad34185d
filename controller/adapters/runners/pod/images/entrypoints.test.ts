import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { holdAfter } from '../refusals';
import { Entrypoints } from './entrypoints';
import { parseImage } from './reference';

const LOGIN = Buffer.from('user:word').toString('base64');
const DOCUMENTS = {
  'manifests/1': {
    manifests: [
      { digest: 'sha256:ee', platform: { os: 'windows', architecture: 'amd64' } },
      { digest: 'sha256:aa', platform: { os: 'linux', architecture: 'amd64' } },
    ],
  },
  'manifests/sha256:aa': { config: { digest: 'sha256:bb' } },
  'blobs/sha256:bb': { config: { Entrypoint: ['/tool'], Cmd: null } },
};

/** A registry on loopback that wants a token, and gives one for a login. */
async function startRegistry(interfere = () => false) {
  const requests = [];
  const server = createServer((request, response) => {
    const { url, headers } = request;
    requests.push(url);
    const answer = (status, body, extra) => response.writeHead(status, extra).end(JSON.stringify(body));
    if (interfere(answer)) return;
    if (url.startsWith('/token'))
      return answer(headers.authorization === `Basic ${LOGIN}` ? 200 : 403, { token: 'pass' });
    const challenge = { 'www-authenticate': `Bearer realm="http://${headers.host}/token",service="test"` };
    if (headers.authorization !== 'Bearer pass') return answer(401, {}, challenge);
    const document = DOCUMENTS[url.replace('/v2/team/tool/', '')];
    answer(document ? 200 : 404, document);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  const config = Buffer.from(JSON.stringify({ auths: { [`http://${host}/v1/`]: { auth: LOGIN } } })).toString('base64');
  const objects = { pull: { data: { '.dockerconfigjson': config } }, puller: { imagePullSecrets: [{ name: 'pull' }] } };
  const images = { [`${host}/listed`]: { cmd: ['listed'] } };
  const client = { get: async (_, { name }) => objects[name] };
  const entrypoints = new Entrypoints({ client, config: { images }, clock: systemClock });
  const lookUp = async (path, pod = { imagePullSecrets: [{ name: 'missing' }, { name: 'pull' }] }) => {
    const found = await entrypoints.forPod(
      { ...pod, containers: [{ name: 'main', image: `${host}/${path}` }] },
      'team',
    );
    return [...found.values()][0];
  };
  /** What comes of it in the end, however slow this machine is. */
  const outcome = (...args) =>
    vi.waitUntil(
      () => lookUp(...args).catch((error) => !error.message.startsWith('Asking') && { error, hold: holdAfter(error) }),
      { timeout: 60_000 },
    );
  return { requests, lookUp, outcome };
}

describe('an entrypoint', () => {
  test('comes from the images setting first', async () => {
    const { outcome, requests } = await startRegistry();
    expect([await outcome('listed'), requests]).toEqual([{ cmd: ['listed'] }, []]);
  });

  test("comes from the registry, by the pod's pull secret or its account's, and is remembered", async () => {
    const { outcome, requests } = await startRegistry();
    expect(await outcome('team/tool:1')).toEqual({ entrypoint: ['/tool'], cmd: [] });
    const asked = requests.length;
    await outcome('team/tool:1');
    expect(requests.length).toBe(asked);
    expect(await outcome('team/tool:1', { serviceAccountName: 'puller' })).toHaveProperty('entrypoint');
  });

  test('is not shared with a pod that lacks the secret', async () => {
    const { outcome } = await startRegistry();
    await outcome('team/tool:1');
    expect((await outcome('team/tool:1', {})).error.message).toContain('answered 403');
  });

  test('of an image that does not exist is an error that says what to do', async () => {
    const { error, hold } = await (await startRegistry()).outcome('team/tool:2');
    expect([error.message, hold]).toEqual([expect.stringMatching(/answered 404.*images setting/), undefined]);
  });

  test('is waited for while the registry is in trouble, or slow', async () => {
    const troubled = await startRegistry((answer) => answer(503, {}));
    expect((await troubled.outcome('team/tool:1')).hold.kind).toBe('image');
    const silent = await startRegistry(() => true);
    await expect(silent.lookUp('team/tool:1')).rejects.toThrow('Asking the registry');
  });

  test('does not send a login in the clear to another server', async () => {
    const other = [];
    const elsewhere = createServer((request, response) => response.end(String(other.push(request.url))));
    await once(elsewhere.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void elsewhere.close());
    const challenge = { 'www-authenticate': `Bearer realm="http://127.0.0.1:${elsewhere.address().port}/token"` };
    const { outcome } = await startRegistry((answer) => answer(401, {}, challenge));
    expect([(await outcome('team/tool:1')).error.message, other]).toEqual([expect.stringContaining('insecure'), []]);
  });
});

test.each([
  ['alpine', 'docker.io', 'library/alpine', 'latest'],
  ['team/tool:1.2', 'docker.io', 'team/tool', '1.2'],
  ['localhost:5000/a/b', 'localhost:5000', 'a/b', 'latest'],
  ['registry.example/a:1@sha256:ab', 'registry.example', 'a', 'sha256:ab'],
])('%s is read as an image', (image, registry, repository, version) => {
  expect(parseImage(image)).toEqual({ registry, repository, version });
});

test.each(['', 'Upper', 'a b', 'registry.example/../x', 'a?b=c'])('"%s" is not', (image) => {
  expect(() => parseImage(image)).toThrow("not an image's name");
});
