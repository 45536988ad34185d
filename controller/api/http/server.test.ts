import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setImmediate } from 'node:timers/promises';
import { connect as connectTls } from 'node:tls';
import { Hono } from 'hono';
import { expect, onTestFinished, test, vi } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { createSelfSigned, selfSigned } from '@/controller/start/self-signed';
import { openTls } from '@/controller/start/tls';
import { atOnce } from '@/lib/base/work';
import { temporaryFolder } from '@/testing/folder';
import { ManualClock } from '@/testing/manual-clock';
import { GrpcClient } from '@/testing/product/grpc';
import { openAccess } from '../auth/tokens';
import { openGrpc } from '../grpc/server';
import { Limiter } from './limits';
import { KEEP_ALIVE_MS } from './protocols';
import { listen } from './server';
import { RELOAD_MS } from './tls';

const HOST = '127.0.0.1';
const DAY_MS = 24 * 3600 * 1000;
const GET = 'GET / HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\n\r\n';
const newPair = () => createSelfSigned(['localhost'], Date.now());
const serialOf = ({ cert }) => new X509Certificate(cert).serialNumber;

/** As the kubelet lays a Secret out, and renews it. */
function mountSecret(pair) {
  const folder = temporaryFolder();
  let version = 0;
  const renew = ({ cert, key }) => {
    const data = join(folder, String(version++));
    mkdirSync(data);
    writeFileSync(join(data, 'tls.crt'), cert);
    writeFileSync(join(data, 'tls.key'), key);
    symlinkSync(data, join(folder, '..next'));
    renameSync(join(folder, '..next'), join(folder, '..data'));
  };
  renew(pair);
  for (const name of ['tls.crt', 'tls.key']) symlinkSync(join('..data', name), join(folder, name));
  return { tlsCert: join(folder, 'tls.crt'), tlsKey: join(folder, 'tls.key'), renew };
}

const encoded = ({ env }, data) => atOnce(env.encoder(data))[0];
const version = (hono) => new Response(encoded(hono, { version: 'v' }));

async function start(files?, router = new Hono().get('*', version)) {
  const clock = new ManualClock(Date.now());
  const log = { ...silentLog, warn: vi.fn() };
  const server = await listen(HOST, 0, { secure: Boolean(files), clock, log });
  const rules = { access: openAccess, limiter: new Limiter({}, clock), host: HOST, log };
  const open = vi.fn(async () => openGrpc(router, rules));
  const tls = files && (await openTls({ ...files, clock, log }, undefined));
  server.start({ tls, http: (_, response) => response.end('served'), openGrpc: open });
  onTestFinished(async () => {
    const closed = server.close();
    await clock.advance(1000);
    await closed;
  });
  /** Lets time pass until the check holds. */
  const eventually = (check, stepMs) =>
    vi.waitFor(() => clock.advance(stepMs).then(check), { timeout: 60_000, interval: 10 });
  return { ...server, clock, log, open, eventually };
}

async function handshake(port, options = {}) {
  const socket = connectTls({ host: HOST, port, rejectUnauthorized: false, ...options });
  await once(socket, 'secureConnect');
  return socket;
}

async function servedSerial(port) {
  const socket = await handshake(port);
  const { serialNumber } = socket.getPeerX509Certificate();
  socket.destroy();
  return serialNumber;
}

test('one plain port serves HTTP, also a byte at a time, and opens gRPC only for a gRPC client', async () => {
  const server = await start();
  const socket = connect(server.port, HOST).setNoDelay();
  for (const character of GET) await new Promise((resolve) => socket.write(character, resolve)).then(setImmediate);
  expect(await text(socket)).toMatch(/served$/);
  expect(server.open).not.toHaveBeenCalled();
  for (const _ of [1, 2]) expect(await new GrpcClient(server).call('GetVersion')).toEqual({ version: 'v' });
  expect(server.open).toHaveBeenCalledOnce();
});

test('with TLS a browser stays on HTTP/1.1, and a gRPC client gets HTTP/2', async () => {
  const pair = await newPair();
  const server = await start(mountSecret(pair));
  for (const ALPNProtocols of [['h2', 'http/1.1'], undefined]) {
    const socket = await handshake(server.port, { ALPNProtocols });
    socket.write(GET);
    expect(await text(socket)).toMatch(/served$/);
  }
  expect(await new GrpcClient(server, { ca: pair.cert }).call('GetVersion')).toEqual({ version: 'v' });
});

test('a client without TLS is told that the port has it', async () => {
  const server = await start(mountSecret(await newPair()));
  const response = await fetch(`http://${HOST}:${server.port}/`);
  expect([response.status, (await response.json()).message]).toEqual([400, expect.stringContaining('https://')]);
  await expect(new GrpcClient(server).call('GetVersion')).rejects.toThrow('this port speaks TLS');
  expect(server.open).not.toHaveBeenCalled();
});

test('TLS on a plain port fails at once, and the log says what to do, once', async () => {
  const { port, log } = await start();
  for (const _ of [1, 2]) await expect(handshake(port)).rejects.toThrow('wrong version number');
  expect(log.warn.mock.calls).toEqual([[{}, expect.stringContaining('ARGO_SECURE=false')]]);
});

test.each(['', 'PR'])('a client that says only "%s" is cut off', async (said) => {
  const server = await start();
  const socket = connect(server.port, HOST).on('error', () => {});
  socket.resume().write(said);
  await server.eventually(() => expect(socket.closed).toBe(true), KEEP_ALIVE_MS);
});

test('a connection that has not been used yet is kept for as long as replies promise', async () => {
  const server = await start();
  const socket = connect(server.port, HOST);
  await once(socket, 'connect');
  const { headers } = await fetch(server.url);
  const promisedMs = Number(headers.get('keep-alive').replace('timeout=', '')) * 1000;
  await server.clock.advance(promisedMs - 1);
  socket.write(GET);
  expect(await text(socket)).toMatch(/served$/);
});

test('a renewed certificate is served, a broken one is not, and open connections stay', async () => {
  const [first, second] = [await newPair(), await newPair()];
  const secret = mountSecret(first);
  const { port, log, eventually } = await start(secret);
  const open = await handshake(port);

  secret.renew({ cert: second.cert, key: first.key });
  const problem = expect.objectContaining({ problem: 'the key does not belong to the certificate' });
  await eventually(() => expect(log.warn).toHaveBeenCalledWith(problem, expect.anything()), RELOAD_MS);
  expect(await servedSerial(port)).toBe(serialOf(first));

  secret.renew(second);
  await eventually(async () => expect(await servedSerial(port)).toBe(serialOf(second)), RELOAD_MS);
  expect(log.warn).toHaveBeenCalledOnce();
  expect(await new GrpcClient({ url: `https://${HOST}:${port}` }, { ca: second.cert }).call('GetVersion')).toBeTruthy();
  open.write(GET);
  expect(await text(open)).toMatch(/served$/);
});

test('a self-signed certificate is kept until it nears its end or lacks a name', async () => {
  const clock = new ManualClock(Date.now());
  const options = { mode: 'local', dataDir: temporaryFolder(), host: HOST, config: {}, clock };
  const source = await selfSigned(options);
  const first = await source.read();
  expect(await (await selfSigned(options)).read()).toEqual(first);
  expect(statSync(join(options.dataDir, 'self-signed.key')).mode & 0o777).toBe(0o600);

  clock.jump(340 * DAY_MS);
  const renewed = await source.read();
  expect(renewed).not.toEqual(first);
  expect(readFileSync(source.name, 'utf8')).toBe(renewed.cert);

  const config = { server: { allowedHosts: ['ci.example:8443'] } };
  const { cert } = await (await selfSigned({ ...options, config })).read();
  expect(new X509Certificate(cert).checkHost('ci.example')).toBe('ci.example');
});

test('a gRPC stream is made only as fast as it is read, and ends when its client leaves', async () => {
  const cancel = vi.fn();
  let made = 0;
  const pull = (hono, out) => {
    made++;
    out.enqueue(encoded(hono, { content: 'x'.repeat(100_000) }));
  };
  const router = new Hono()
    .get('/api/v1/version', version)
    .get('*', (hono) => new Response(new ReadableStream({ pull: (out) => pull(hono, out), cancel })));
  const server = await start(undefined, router);
  const stream = new GrpcClient(server).stream('WorkflowLogs', { namespace: 'a', name: 'b' }).on('error', () => {});
  await once(stream, 'readable');
  const other = new GrpcClient(server);
  for (let turn = 0; turn < 200; turn++) await other.call('GetVersion');
  expect(made).toBeLessThan(100);
  stream.cancel();
  await server.eventually(() => expect(cancel).toHaveBeenCalled(), 0);
});
