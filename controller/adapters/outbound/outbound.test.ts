import { text } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { serve } from '@/testing/server';
import { isAllowed } from './guard';
import { send } from './request';

const OPEN = { allowPrivateNetworks: true };
const get = (url, settings, headers = []) => send({ url, method: 'GET', headers }, settings);

// These only classify addresses; nothing is sent to them.
describe('the guard', () => {
  const settings = { allowedHosts: ['10.1.0.0/16', '*.svc.example', 'Minio', 'fd12::/16', '10.9.9.9'] };

  it.for([
    '127.0.0.1',
    '0.0.0.0',
    '10.2.3.4',
    '172.31.0.1',
    '192.168.1.1',
    '169.254.0.1',
    '::1',
    '::',
    '::ffff:127.0.0.1',
    'fd00::1',
    'fe80::1',
    '64:ff9b::a00:1',
    '64:ff9b:1::1',
    '0.255.255.255',
    '100.127.255.255',
    '192.0.0.9',
    '198.19.255.255',
    '224.0.0.1',
    '240.0.0.1',
    '255.255.255.255',
    '::93.184.0.1',
    '::5db8:1',
    '2001:0:ffff::1',
    '2002:a00:1::1',
    'fec0::1',
    'fe80::1%eth0',
    'ff02::1',
    '10.9.9.8',
  ])('refuses %s', (address) => expect(isAllowed(settings, 'name.example', address)).toBe(false));

  it('allows public addresses, and what the settings name', () => {
    expect(isAllowed(settings, 'name.example', '93.184.0.1')).toBe(true);
    expect(isAllowed(settings, 'name.example', '::ffff:93.184.0.1')).toBe(true);
    for (const address of ['fd12::5', '10.9.9.9', '::ffff:10.1.0.1'])
      expect(isAllowed(settings, 'name.example', address)).toBe(true);
    expect(isAllowed(settings, 'name.example', '2a00::1')).toBe(true);
    expect(isAllowed(settings, 'name.example', '10.1.9.9')).toBe(true);
    expect(isAllowed(settings, 'a.svc.example', '10.2.3.4')).toBe(true);
    expect(isAllowed(settings, 'minio', '10.2.3.4')).toBe(true);
    expect(isAllowed(settings, 'notsvc.example', '10.2.3.4')).toBe(false);
  });
});

describe('a request', () => {
  it.for(['127.0.0.1', 'localhost', '2130706433', '[::ffff:127.0.0.1]'])(
    'does not reach loopback written as %s',
    async (host) => {
      let requests = 0;
      const url = await serve((_request, response) => response.end(String(++requests)));
      await expect(get(url.replace('127.0.0.1', host), {})).rejects.toThrow("on the server's own network");
      expect(requests).toBe(0);
    },
  );

  it('is checked again after a redirect', async () => {
    const inner = await serve((_request, response) => response.end());
    const outer = await serve((_request, response) => response.writeHead(302, { location: inner }).end());
    const viaName = outer.replace('127.0.0.1', 'localhost');
    await expect(get(viaName, { allowedHosts: ['localhost'] })).rejects.toThrow(
      "127.0.0.1 is on the server's own network",
    );
  });

  it('keeps its headers from another host that it is redirected to', async () => {
    const seen = [];
    const other = await serve((request, response) => response.end(String(seen.push(request.headers['x-key']))));
    const first = await serve((request, response) => {
      seen.push(request.headers['x-key']);
      response.writeHead(307, { location: request.url === '/' ? '/again' : other }).end();
    });
    (await get(first, { allowPrivateNetworks: true }, [{ name: 'X-Key', value: 'k' }])).body.destroy();
    expect(seen).toEqual(['k', 'k', undefined]);
  });

  it("sends a URL's login, repeated headers and its method in capitals", async () => {
    const url = await serve(({ method, headers }, response) =>
      response.end([method, headers.authorization, headers.a].join('|')),
    );
    const headers = [
      { name: 'A', value: '1' },
      { name: 'a', value: '2' },
      { name: 'Expect', value: '100-continue' },
    ];
    const { body } = await send({ url: url.replace('//', '//u:p%40@'), method: 'patch', headers }, OPEN);
    expect(await text(body)).toBe(`PATCH|Basic ${btoa('u:p@')}|1, 2`);
  });

  it.for([
    [307, 'POST data'],
    [302, 'GET '],
  ])('after a %i is %j', async ([status, expected]) => {
    const url = await serve(async (request, response) => {
      const body = await text(request);
      response.writeHead(request.url === '/' ? status : 200, { location: '/next' }).end(`${request.method} ${body}`);
    });
    const body = { size: 4, open: () => Buffer.from('data') };
    expect(await text((await send({ url, method: 'POST', headers: [], body }, OPEN)).body)).toBe(expected);
  });

  it('fails when the other side is silent, and does not quote a bad header', async () => {
    const url = await serve(() => {});
    await expect(send({ url, method: 'GET', headers: [], idleMs: 50 }, OPEN)).rejects.toThrow('did not answer in time');
    await expect(get(url, OPEN, [{ name: 'A', value: 'se\ncret' }])).rejects.toThrow(/^invalid character in header A$/);
  });

  it('gives up on a loop of redirects, and on other schemes', async () => {
    const url = await serve((request, response) =>
      response.writeHead(302, { location: request.url === '/' ? '/' : 'file:///x' }).end(),
    );
    await expect(get(url, { allowPrivateNetworks: true })).rejects.toThrow('10 redirects');
    await expect(get(`${url}/file`, { allowPrivateNetworks: true })).rejects.toThrow('not an http or https URL');
  });
});
