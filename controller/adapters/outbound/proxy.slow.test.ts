import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import { beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { testAccess } from '@/testing/artifacts';
import { temporaryFolder } from '@/testing/folder';
import { until } from '@/testing/product/until';
import { isInstalled, startServer } from '@/testing/program';
import { serve } from '@/testing/server';
import { open as openS3 } from '../artifacts/stores/s3';
import { connect } from '../kubernetes/client';
import { send } from './request';

// Only this process knows the name, so the proxy reaches it only when it is given the address.
vi.mock('node:dns', async (original) => ({
  ...(await original()),
  lookup: (host, _options, answer) =>
    host === 'files.test' ? answer(null, [{ address: '127.0.0.1', family: 4 }]) : answer(new Error('ENOTFOUND')),
}));

/** Linux takes it for loopback. We do not, so it goes through the proxy. */
const HERE = '0.0.0.0';
const OPEN = { allowPrivateNetworks: true };

describe.runIf(isInstalled('tinyproxy'))('through a proxy that wants a login (needs tinyproxy)', () => {
  let proxy;
  beforeEach(async () => {
    const file = join(temporaryFolder(), 'proxy.conf');
    proxy = await startServer('tinyproxy', (port) => {
      writeFileSync(file, `Port ${port}\nListen 127.0.0.1\nBasicAuth user pass\nLogLevel Connect\n`);
      return ['-d', '-c', file];
    });
    for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, `http://user:pass@127.0.0.1:${proxy.port}`);
    for (const name of ['NO_PROXY', 'no_proxy']) vi.stubEnv(name, '');
    return () => vi.unstubAllEnvs();
  });

  const logged = (request) => until(`the proxy to log ${request}`, () => proxy.printed().includes(request));
  const get = async (url, settings, more) =>
    text((await send({ url, method: 'GET', headers: [], ...more }, settings)).body);

  async function serveTls(answer) {
    const altNames = [
      { type: 2, value: 'files.test' },
      { type: 7, ip: HERE },
    ];
    const { cert, private: key } = await generate([{ name: 'commonName', value: 'files.test' }], {
      algorithm: 'sha256',
      extensions: [{ name: 'subjectAltName', altNames }],
    });
    const server = createServer({ cert, key }, ({ headers }, response) =>
      response.end(answer ?? `${headers.host} ${headers['proxy-authorization']}`),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    return { port: server.address().port, ca: cert };
  }

  it('a plain request is relayed, unless NO_PROXY names its host', async () => {
    const url = (await serve(({ headers }, response) => response.end(headers.via ?? 'direct'))).replace(
      '127.0.0.1',
      HERE,
    );
    expect(await get(url, OPEN)).toContain('tinyproxy');
    vi.stubEnv('NO_PROXY', HERE);
    expect(await get(url, OPEN)).toBe('direct');
  });

  it('the guard still refuses, by address and by name', async () => {
    let requests = 0;
    const url = await serve((_request, response) => response.end(String(++requests)));
    for (const host of [HERE, 'files.test']) {
      const target = url.replace('127.0.0.1', host);
      await expect(get(target, {})).rejects.toThrow("on the server's own network");
      const bucket = await openS3(
        { endpoint: new URL(target).host, insecure: true, bucket: 'b' },
        { ...testAccess(), outbound: {} },
      );
      await expect(bucket.get('k')).rejects.toThrow("on the server's own network");
    }
    await expect(get('https://unknown.test', {})).rejects.toThrow('unknown.test cannot be looked up here');
    expect(requests).toBe(0);
  });

  it('the proxy is asked for the address that the guard checked, and the certificate must still fit the name', async () => {
    const { port, ca } = await serveTls();
    const [host, outbound] = [`files.test:${port}`, { allowedHosts: ['127.0.0.0/8'] }];
    await expect(get(`https://${host}`, outbound)).rejects.toThrow('self-signed');
    expect(await get(`https://${host}`, outbound, { tls: { ca } })).toBe(`${host} undefined`);
    const location = { endpoint: host, bucket: 'b', caSecret: { name: 's', key: 'ca' } };
    const bucket = await openS3(location, { ...testAccess({ ca }), outbound });
    expect(await text((await bucket.get('k')).stream)).toBe(`${host} undefined`);
    await logged(`CONNECT 127.0.0.1:${port}`);
  });

  it("a bucket's plain request is relayed", async () => {
    const { port } = new URL(await serve(({ headers }, response) => response.end(headers.via)));
    const bucket = await openS3({ endpoint: `${HERE}:${port}`, insecure: true, bucket: 'b' }, testAccess());
    expect(await text((await bucket.get('k')).stream)).toContain('tinyproxy');
  });

  it("a kubeconfig's cluster is reached", async () => {
    const { port, ca } = await serveTls('{"major": "1"}');
    const file = join(temporaryFolder(), 'kubeconfig');
    const cluster = { server: `https://${HERE}:${port}`, 'certificate-authority-data': btoa(ca) };
    const contexts = [{ name: 'c', context: { cluster: 'c', user: 'u' } }];
    const users = [{ name: 'u', user: { token: 't' } }];
    writeFileSync(
      file,
      JSON.stringify({ clusters: [{ name: 'c', cluster }], users, contexts, 'current-context': 'c' }),
    );
    const client = await connect(file);
    onTestFinished(() => client.close());
    expect(await client.request({ path: '/version' })).toEqual({ major: '1' });
    await logged(`CONNECT ${HERE}:${port}`);
  });
});
