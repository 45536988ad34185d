import { createHash, createHmac } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { testAccess } from '@/testing/artifacts';
import { serve } from '@/testing/server';
import { uploadOfBytes } from '../bucket';
import { open } from './oss';

const mock = vi.hoisted(() => ({ port: 0 }));
// Whatever the endpoint is called, its requests go to a server on loopback.
vi.mock('../../outbound/agent', async () => {
  const [{ Agent }, { connect }] = await Promise.all([import('node:http'), import('node:net')]);
  class OutboundAgent extends Agent {
    override createConnection = () => connect(mock.port, '127.0.0.1');
  }
  return { OutboundAgent };
});

const KEYS = { accessKeySecret: { name: 's', key: 'id' }, secretKeySecret: { name: 's', key: 'secret' } };

async function requestsTo(host) {
  const requests = [];
  const url = await serve((request, response) => {
    requests.push(request);
    request.resume().on('end', () => response.end('<ListBucketResult><Name>b</Name></ListBucketResult>'));
  });
  mock.port = Number(new URL(url).port);
  const location = { endpoint: `http://${host}`, bucket: 'artifacts', ...KEYS };
  const bucket = await open(location, testAccess({ id: 'id', secret: 'secret' }));
  await bucket.put('a b/é.txt', uploadOfBytes(Buffer.from('text')));
  await bucket.list('a b');
  await bucket.list('');
  return requests;
}

function version4({ method, url, headers }, region) {
  const { pathname, searchParams } = new URL(url, 'http://oss');
  const query = [...searchParams].map(([name, value]) => (value ? `${name}=${encodeURIComponent(value)}` : name));
  const signed = Object.keys(headers).filter((name) => /^(x-oss-|content-(type|md5)$)/.test(name));
  const lines = signed.sort().map((name) => `${name}:${headers[name]}\n`);
  const request = [method, `/artifacts${pathname}`, query.sort().join('&'), lines.join(''), '', 'UNSIGNED-PAYLOAD'];
  const scope = [headers['x-oss-date'].slice(0, 8), region, 'oss', 'aliyun_v4_request'];
  const digest = createHash('sha256').update(request.join('\n')).digest('hex');
  const text = ['OSS4-HMAC-SHA256', headers['x-oss-date'], scope.join('/'), digest].join('\n');
  const sign = (key, part) => createHmac('sha256', key).update(part).digest();
  const signature = [...scope, text].reduce(sign, 'aliyun_v4secret').toString('hex');
  return `OSS4-HMAC-SHA256 Credential=id/${scope.join('/')},Signature=${signature}`;
}

test.each([
  ['oss-cn-hangzhou.aliyuncs.com', 'cn-hangzhou'],
  ['oss-ap-southeast-1-internal.aliyuncs.com', 'ap-southeast-1'],
])('requests to %s have signature version 4, for %s', async (host, region) => {
  const requests = await requestsTo(host);
  expect(requests).toHaveLength(3);
  for (const request of requests) expect(request.headers.authorization).toBe(version4(request, region));
});

test('an endpoint that names no region gets version 1', async () => {
  const [{ headers }] = await requestsTo('oss-accelerate.aliyuncs.com');
  expect(headers.authorization).toMatch(/^OSS id:/);
});
