// The clouds' real SDKs, against mocks.
import tls from 'node:tls';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { ACR, ECR, ECR_API, GAR, OTHER, PULL_SECRET, startCloudRegistries } from '@/testing/product/cloud-registries';
import { holdAfter } from '../refusals';
import { cloudOf } from './clouds';
import { Entrypoints } from './entrypoints';

const HOUR_MS = 3600_000;
const FOUND = { entrypoint: ['/tool'], cmd: [] };

let clouds;
let requests;
let interfere;
const sentTo = (host) => requests.filter((request) => request.host === host);

beforeAll(async () => {
  clouds = await startCloudRegistries((request) => requests.push(request) && interfere(request));
  for (const [name, value] of Object.entries(clouds.env)) vi.stubEnv(name, value);
  // NODE_EXTRA_CA_CERTS is read only when a process starts.
  const { createSecureContext } = tls;
  vi.spyOn(tls, 'createSecureContext').mockImplementation((options) =>
    createSecureContext({ ...options, ca: clouds.certificate }),
  );
});

beforeEach(() => {
  requests = [];
  interfere = () => false;
});

afterAll(() => clouds.close());

function controller(pullSecretFor = '') {
  const clock = { ...systemClock, aheadMs: 0, now: () => Date.now() + clock.aheadMs };
  const data = { '.dockerconfigjson': btoa(JSON.stringify({ auths: { [pullSecretFor]: { auth: PULL_SECRET } } })) };
  const entrypoints = new Entrypoints({ client: { get: async () => ({ data }) }, config: {}, clock });
  const ask = async (image) => {
    const pod = { imagePullSecrets: [{ name: 'pull' }], containers: [{ name: 'main', image }] };
    return (await entrypoints.forPod(pod, 'team')).get(image);
  };
  const failure = (error) => !error.message.startsWith('Asking') && { message: error.message, hold: holdAfter(error) };
  return { clock, lookUp: (image) => vi.waitUntil(() => ask(image).catch(failure), { timeout: 100_000 }) };
}

test.each([ECR, GAR, ACR])("a private image at %s is read with the server's identity", async (host) => {
  expect(await controller().lookUp(`${host}/team/tool:1`)).toEqual(FOUND);
  // Where the image's config is stored.
  expect(sentTo(OTHER).map(({ headers }) => headers.authorization)).toEqual([undefined]);
});

test.each([
  [ECR, ({ host }) => host === ECR_API, 12],
  [ACR, ({ path }) => path === '/oauth2/exchange', 3],
])('a login to %s is kept until it expires', async (host, isLogin, hours) => {
  const { lookUp, clock } = controller();
  await Promise.all([lookUp(`${host}/tool:1`), lookUp(`${host}/tool:2`)]);
  clock.aheadMs = (hours - 1) * HOUR_MS;
  expect([await lookUp(`${host}/tool:3`), requests.filter(isLogin).length]).toEqual([FOUND, 1]);
  clock.aheadMs = hours * HOUR_MS;
  expect([await lookUp(`${host}/tool:4`), requests.filter(isLogin).length]).toEqual([FOUND, 2]);
});

test('the cloud is not asked if a pull secret does, nor about an image that is not there', async () => {
  expect(await controller(ECR).lookUp(`${ECR}/tool:1`)).toEqual(FOUND);
  interfere = () => [404, {}];
  expect((await controller().lookUp(`${ECR}/tool:1`)).message).toContain('answered 404');
  expect(sentTo(ECR_API)).toEqual([]);
});

test('the cloud is asked if a pull secret has run out', async () => {
  interfere = ({ headers }) => headers.authorization === `Basic ${PULL_SECRET}` && [403, {}];
  expect(await controller(ECR).lookUp(`${ECR}/tool:1`)).toEqual(FOUND);
});

test('a server with no identity says so, and names the ways out', async () => {
  vi.stubEnv('AWS_ROLE_ARN', undefined);
  onTestFinished(() => void vi.stubEnv('AWS_ROLE_ARN', clouds.env.AWS_ROLE_ARN));
  expect(await controller().lookUp(`${ECR}/tool:1`)).toEqual({
    message: expect.stringMatching(/answered 401.*identity on AWS.*Could not load credentials.*a command.*images/),
  });
});

test('a login that is refused is an error, and the next look-up makes a new one', async () => {
  const { lookUp } = controller();
  interfere = ({ path }) => path === '/token' && [401, {}];
  expect(await lookUp(`${ACR}/tool:1`)).toEqual({ message: expect.stringMatching(/Azure.*answered 401/) });
  interfere = () => false;
  expect(await lookUp(`${ACR}/tool:2`)).toEqual(FOUND);
  expect(requests.filter(({ path }) => path === '/oauth2/exchange')).toHaveLength(2);
});

test.each([
  [ECR, [503, {}]],
  [ECR, [400, { __type: 'ThrottlingException', message: 'Rate exceeded' }]],
  [ACR, [429, {}]],
])('a cloud in trouble is waited for: %s, %j', async (registry, answer) => {
  interfere = ({ host, path }) => (host === ECR_API || path === '/oauth2/exchange') && answer;
  expect((await controller().lookUp(`${registry}/tool:1`)).hold.kind).toBe('image');
});

const elsewhere = [307, {}, { location: `https://${OTHER}/token` }];
test.each([
  ['a realm', GAR, '/v2/tool/manifests/1', [401, {}, { 'www-authenticate': `Bearer realm="https://${OTHER}/token"` }]],
  ['a redirect of the token request', GAR, '/token', elsewhere],
  ['a redirect of the manifest', ECR, '/v2/tool/manifests/1', elsewhere],
  ['a redirect of the exchange', ACR, '/oauth2/exchange', elsewhere],
])('%s leads no token to another host', async (_, registry, where, answer) => {
  interfere = ({ host, path }) => host === registry && path === where && answer;
  const { message } = await controller().lookUp(`${registry}/tool:1`);
  expect(message).toContain("the server's identity");
  expect(sentTo(OTHER).filter(({ headers, form }) => headers.authorization || form.access_token)).toEqual([]);
});

test('any other registry gets no identity', async () => {
  expect((await controller().lookUp(`${OTHER}/tool:1`)).message).not.toContain('identity');
  expect(requests.filter(({ host, headers }) => host !== OTHER || headers.authorization)).toEqual([]);
});

test.each([
  ['123456789012.dkr.ecr-fips.us-gov-west-1.amazonaws.com', 'AWS'],
  ['123456789012.dkr.ecr.cn-north-1.amazonaws.com.cn', 'AWS'],
  ['123456789012.dkr-ecr.us-east-1.on.aws', 'AWS'],
  ['us-docker.pkg.dev', 'Google Cloud'],
  ['gcr.io', 'Google Cloud'],
  ['eu.gcr.io', 'Google Cloud'],
  ['team-a1b2c3.azurecr.us', 'Azure'],
  ['123456789012.dkr.ecr.s3.amazonaws.com', undefined],
  ['123456789012.dkr.ecr.s3-us-west-2.amazonaws.com', undefined],
  [`${ECR}.example`, undefined],
  [`${ECR}:8443`, undefined],
  ['notgcr.io', undefined],
  ['gcr.io.example', undefined],
  ['us-docker.pkg.dev.example', undefined],
  ['teamazurecr.io', undefined],
  ['team.azurecr.io.example', undefined],
])('the cloud of %s is %s', (host, name) => {
  expect(cloudOf(host)?.name).toBe(name);
});
