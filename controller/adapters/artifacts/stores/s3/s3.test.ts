import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { testAccess } from '@/testing/artifacts';
import { serve } from '@/testing/server';
import { uploadOfBytes } from '../../bucket';
import { open } from '.';
import { clientOf, regionOf } from './client';

test.each([
  ['s3.eu-west-1.amazonaws.com', 'eu-west-1'],
  ['s3-us-gov-west-1.amazonaws.com', 'us-gov-west-1'],
  ['s3-fips.dualstack.us-east-2.amazonaws.com:443', 'us-east-2'],
  ['s3.cn-north-1.amazonaws.com.cn', 'cn-north-1'],
  ['bucket.vpce-1a2b.s3.ap-southeast-2.vpce.amazonaws.com', 'ap-southeast-2'],
  ['s3.amazonaws.com', 'us-east-1'],
  ['minio:9000', 'us-east-1'],
])('a request to %s is signed for %s, unless a region is given', (endpoint, region) => {
  expect([regionOf({ endpoint }), regionOf({ endpoint, region: 'given' })]).toEqual([region, 'given']);
});

test.each([
  [404, 'NoSuchKey', 'removed'],
  [403, 'AccessDenied', 'AccessDenied'],
])('deleting a key that gives %i %s: %s', async (status, code, outcome) => {
  const url = await serve((_request, response) =>
    response.writeHead(status).end(`<Error><Code>${code}</Code></Error>`),
  );
  const bucket = await open({ endpoint: new URL(url).host, insecure: true, bucket: 'b' }, testAccess());
  expect(
    await bucket.delete('dir').then(
      () => 'removed',
      ({ name }) => name,
    ),
  ).toBe(outcome);
});

/** What Argo's S3 library derives from `secret` for the key `k` in the bucket `artifacts`. */
const KEY_BY_MINIO_GO = 'Bu3+EnhI4eOjBSwmgjJuYRL0RMATEDevfiZzcGjHUkg=';
const keys = { accessKeySecret: { name: 's', key: 'id' }, secretKeySecret: { name: 's', key: 'secret' } };

async function recording(answer = (_request, response) => response.end()) {
  const requests = [];
  const url = await serve(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    answer(request, response, requests.length);
  });
  return { requests, url, location: { endpoint: new URL(url).host, insecure: true, bucket: 'b' } };
}

async function putWith(settings, access = testAccess({ id: 'id', secret: 'secret' })) {
  const { requests, location } = await recording();
  await (await open({ ...location, ...settings }, access)).put('k', uploadOfBytes(Buffer.from('data')));
  return requests[0];
}

test('an upload carries the checksum that Object Lock asks for, and is sent again after a 503', async () => {
  const { requests, location } = await recording((_request, response, nth) =>
    response.writeHead(nth > 1 ? 200 : 503).end(),
  );
  await (await open(location, testAccess())).put('k', uploadOfBytes(Buffer.from('data')));
  const sent = ['jXd/OF09/siBXSD3SWAm3A==', 'data'];
  expect(requests.map(({ headers, body }) => [headers['content-md5'], body])).toEqual([sent, sent]);
});

test.each([
  [206, 'abcdef'],
  [200, 'the download broke off, and the server cannot send the rest'],
  [412, 'UnknownError'],
])('a download that is cut goes on from there, if the same object answers: %i', async (status, outcome) => {
  let cut;
  const { requests, location } = await recording(({ headers }, response) => {
    if (headers.range)
      return response
        .writeHead(status, status === 206 ? { 'content-range': 'bytes 3-5/6' } : {})
        .end(status === 412 ? '' : 'def');
    response.writeHead(200, { etag: '"one"', 'content-length': 6 }).write('abc');
    cut = () => response.socket.resetAndDestroy();
  });
  const { stream } = await (await open(location, testAccess())).get('k');
  stream.once('readable', () => cut());
  expect(await text(stream).catch(({ message }) => message)).toBe(outcome);
  expect(requests[1].headers).toMatchObject({ range: 'bytes=3-', 'if-match': '"one"' });
});

test.each([
  [{ enableEncryption: false, kmsKeyId: 'k' }, {}],
  [{ enableEncryption: true }, { '': 'AES256' }],
  [
    { enableEncryption: true, kmsKeyId: 'k', kmsEncryptionContext: '{"a":"b"}' },
    { '': 'aws:kms', '-aws-kms-key-id': 'k', '-context': btoa('{"a":"b"}') },
  ],
  [
    { enableEncryption: true, serverSideCustomerKeySecret: keys.secretKeySecret },
    { '-customer-algorithm': 'AES256', '-customer-key': KEY_BY_MINIO_GO, '-customer-key-md5': expect.any(String) },
  ],
])('encryptionOptions %j', async (encryptionOptions, expected) => {
  const prefix = 'x-amz-server-side-encryption';
  const { headers } = await putWith({ ...keys, bucket: 'artifacts', encryptionOptions });
  const sent = Object.entries(headers).flatMap(([name, value]) =>
    name.startsWith(prefix) ? [[name.slice(prefix.length), value]] : [],
  );
  expect(Object.fromEntries(sent)).toEqual(expected);
});

test("roleARN is assumed with the process's own identity, where that is allowed", async () => {
  const credentials =
    '<AccessKeyId>LENT</AccessKeyId><SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken>';
  const sts = await recording((_request, response) =>
    response.end(
      `<AssumeRoleResponse><AssumeRoleResult><Credentials>${credentials}</Credentials></AssumeRoleResult></AssumeRoleResponse>`,
    ),
  );
  const variables = {
    EC2_METADATA_DISABLED: 'true',
    ENDPOINT_URL_STS: sts.url,
    ACCESS_KEY_ID: 'OWN',
    SECRET_ACCESS_KEY: 's',
  };
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(`AWS_${name}`, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const roleARN = 'arn:aws:iam::1:role/artifacts';
  await expect(putWith({ roleARN })).rejects.toThrow("roleARN would use the server's own identity");
  const { headers } = await putWith({ roleARN }, { ...testAccess(), mayUseOwnIdentity: () => true });
  expect([headers.authorization, headers['x-amz-security-token']]).toEqual([expect.stringContaining('=LENT/'), 't']);
  expect(
    sts.requests.map(({ headers, body }) => [headers.authorization, new URLSearchParams(body).get('RoleArn')]),
  ).toEqual([[expect.stringContaining('=OWN/'), roleARN]]);
});

test.each([
  [{ endpoint: 'minio:9000' }, true],
  [{ endpoint: 'minio:9000', addressingStyle: 'virtual-hosted' }, false],
  [{ endpoint: 's3.amazonaws.com' }, false],
  [{ endpoint: 's3.amazonaws.com', addressingStyle: 'path' }, true],
])('%j has the bucket in the path: %s', async (location, inPath) => {
  expect((await clientOf(location, testAccess())).config.forcePathStyle).toBe(inPath);
});

test('an upload finds the region of its bucket on AWS, even with no right to ask for it', async () => {
  const { requests, url } = await recording(({ method, headers }, response) => {
    const status = headers.authorization.includes('/eu-west-1/') ? (method === 'HEAD' ? 403 : 200) : 301;
    response.writeHead(status, { 'x-amz-bucket-region': 'eu-west-1' }).end();
  });
  vi.stubEnv('AWS_ENDPOINT_URL_S3', url);
  onTestFinished(() => vi.unstubAllEnvs());
  const location = { ...keys, endpoint: 's3.amazonaws.com', bucket: 'b', addressingStyle: 'path' };
  await (await open(location, testAccess({ id: 'id', secret: 's' }))).put('k', uploadOfBytes(Buffer.from('data')));
  expect(requests.filter(({ headers }) => headers['content-md5']).map(({ body }) => body)).toEqual(['data']);
});
