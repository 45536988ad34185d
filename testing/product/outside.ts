// Stands in for hosts on the internet: a proxy on loopback whose every tunnel ends at one HTTPS server of the test's.
import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { generate } from 'selfsigned';

export interface Outside {
  /** For HTTPS_PROXY. */
  readonly proxyUrl: string;
  /** In PEM. It is its own authority. */
  readonly certificate: string;
  close(): void;
}

export async function startOutside(hosts: readonly string[], listener: RequestListener): Promise<Outside> {
  const altNames = hosts.map((value) => ({ type: 2 as const, value }));
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'outside' }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames }],
  });
  const secure = createSecureServer({ cert, key }, listener);
  const proxy = createServer((_, response) => response.writeHead(405).end()).on('connect', (_, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    proxyUrl: `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    certificate: cert,
    close: () => proxy.close().closeAllConnections(),
  };
}
