import { describe, expect, it } from 'vitest';
import { serve } from '@/testing/server';
import { NetworkGuard } from './guard';
import { send } from './request';

const get = (url, settings, headers = []) => send({ url, method: 'GET', headers }, new NetworkGuard(settings));

// These only classify addresses; nothing is sent to them.
describe('the guard', () => {
  const guard = new NetworkGuard({ allowedHosts: ['10.1.0.0/16', '*.svc.example', 'Minio'] });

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
  ])('refuses %s', (address) => expect(guard.allows('name.example', address)).toBe(false));

  it('allows public addresses, and what the settings name', () => {
    expect(guard.allows('name.example', '203.0.113.7')).toBe(true);
    expect(guard.allows('name.example', '2001:db8::1')).toBe(true);
    expect(guard.allows('name.example', '10.1.9.9')).toBe(true);
    expect(guard.allows('a.svc.example', '10.2.3.4')).toBe(true);
    expect(guard.allows('minio', '10.2.3.4')).toBe(true);
    expect(guard.allows('notsvc.example', '10.2.3.4')).toBe(false);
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
    (await get(first, { allowPrivateNetworks: true }, [{ name: 'X-Key', value: 'k' }])).destroy();
    expect(seen).toEqual(['k', 'k', undefined]);
  });

  it('gives up on a loop of redirects, and on other schemes', async () => {
    const url = await serve((request, response) =>
      response.writeHead(302, { location: request.url === '/' ? '/' : 'file:///x' }).end(),
    );
    await expect(get(url, { allowPrivateNetworks: true })).rejects.toThrow('10 redirects');
    await expect(get(`${url}/file`, { allowPrivateNetworks: true })).rejects.toThrow('not an http or https URL');
  });
});
