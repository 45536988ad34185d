import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { connect } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { createSelfSigned } from '@/controller/start/self-signed';
import { listen } from './server';
import { tlsFrom } from './tls';

const HOST = '127.0.0.1';

test('a TLS connection that has not been used yet is kept for over a minute', { timeout: 180_000 }, async () => {
  const pair = await createSelfSigned(['localhost'], Date.now());
  const tls = await tlsFrom({ name: 'test', read: async () => pair }, systemClock, silentLog);
  const server = await listen(HOST, 0, { secure: true, clock: systemClock, log: silentLog });
  server.start({ tls, http: (_, response) => response.end('served'), openGrpc: vi.fn() });
  onTestFinished(() => server.close().then(() => tls.close()));

  // Node looks for silent connections every 30 real seconds. Its third look finds this one 65 seconds old.
  await setTimeout(25_000);
  const socket = connect({ host: HOST, port: server.port, rejectUnauthorized: false });
  await once(socket, 'secureConnect');
  const reply = text(socket);
  await setTimeout(67_000);
  socket.write('GET / HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n');
  expect(await reply).toMatch(/served$/);
});
