import { beforeAll, beforeEach, expect, test, vi } from 'vitest';
import { isLoopback } from '@/controller/base/loopback';
import { createSelfSigned } from '@/controller/start/self-signed';
import { trialNotice } from '@/lib/attention/notice';
import { startMailServer } from '@/testing/product/receivers';
import { sendEmail } from './email';

// So that a server on loopback can stand for one across a network.
vi.mock('@/controller/base/loopback');
beforeEach(() => void vi.mocked(isLoopback).mockReturnValue(false));

const NOTICE = trialNotice('trial-1', 'ada', 'https://headway.example', 0);
const LOGIN = { host: '127.0.0.1', from: 'a@example.com', to: 'b@example.com', user: 'ada', pass: 's3cret' };
const NO_LOGIN = { user: undefined, pass: undefined };
const send = ({ port }, more = {}, signal = new AbortController().signal) =>
  sendEmail({ ...LOGIN, port, ...more }, NOTICE, signal);
const refusal = (responseCode) => Object.assign(new Error('no hush@example.com'), { responseCode });

let untrusted;
beforeAll(async () => {
  untrusted = { ...(await createSelfSigned(['127.0.0.1'], Date.now())), disabledCommands: [] };
});

test.each([
  ['offers no STARTTLS', () => ({}), undefined, /^no encrypted connection could be made \(ETLS 5\d\d\)$/],
  ['is not trusted after STARTTLS', () => untrusted, undefined, /^its certificate is not trusted/],
  [
    'is not trusted from the start',
    () => ({ ...untrusted, secure: true }),
    'implicit',
    /^its certificate is not trusted/,
  ],
  ['does not begin with TLS', () => untrusted, 'implicit', /^it does not begin with TLS on this port/],
])('a server that %s never sees the password', async (_, options, tls, message) => {
  const onAuth = vi.fn();
  await expect(send(await startMailServer('s3cret', { ...options(), onAuth }), { tls })).rejects.toThrow(message);
  expect(onAuth).not.toHaveBeenCalled();
});

test('a relay on this machine may insist on STARTTLS, with any certificate unless `tls` is set', async () => {
  vi.mocked(isLoopback).mockReturnValue(true);
  const server = await startMailServer('s3cret', { ...untrusted, allowInsecureAuth: false });
  await send(server);
  await expect(send(server, { tls: 'starttls' })).rejects.toThrow('its certificate is not trusted');
  expect(server.mails).toMatchObject([{ isEncrypted: true }]);
});

test('without a password, TLS is required only by `tls: starttls`, and passed over only by `tls: none`', async () => {
  const plain = await startMailServer('', { authOptional: true });
  await send(plain, NO_LOGIN);
  await expect(send(plain, { ...NO_LOGIN, tls: 'starttls' })).rejects.toThrow('no encrypted connection');
  const offering = await startMailServer('', { ...untrusted, authOptional: true });
  await expect(send(offering, NO_LOGIN)).rejects.toThrow('its certificate is not trusted');
  await send(offering, { ...NO_LOGIN, tls: 'none' });
  expect([...plain.mails, ...offering.mails]).toMatchObject([{ isEncrypted: false }, { isEncrypted: false }]);
});

test('recipients that are refused are told by their place, and the others get the mail', async () => {
  const codes = { 'gone@example.com': 550, 'full@example.com': 452 };
  const onRcptTo = ({ address }, _, done) => done(codes[address] && refusal(codes[address]));
  const server = await startMailServer('', { authOptional: true, onRcptTo });
  const sendTo = (to) => send(server, { ...NO_LOGIN, to });
  expect(await sendTo('b@example.com')).toBeUndefined();
  expect(await sendTo('Gone <gone@example.com>, b@example.com, full@example.com')).toBe(
    'it did not accept recipient 1 of 3 (550) or recipient 3 of 3 (452)',
  );
  await expect(sendTo(['gone@example.com'])).rejects.toMatchObject({
    code: 'Unavailable',
    message: 'it did not accept the sender or a recipient (EENVELOPE 550)',
  });
  expect(server.mails).toHaveLength(2);
});

test.each([
  [554, 'Invalid'],
  [451, 'Unavailable'],
])('content that gets %d is %s', async (reply, code) => {
  const onData = (stream, _, done) => stream.resume().on('end', () => done(refusal(reply)));
  const server = await startMailServer('', { authOptional: true, onData });
  await expect(send(server, NO_LOGIN)).rejects.toMatchObject({ code });
});

test('the signal ends an attempt, even if the server would answer after all', async () => {
  const stopping = new AbortController();
  const onMailFrom = (_address, _session, done) => {
    stopping.abort();
    done();
  };
  const server = await startMailServer('', { authOptional: true, onMailFrom });
  await expect(send(server, NO_LOGIN, stopping.signal)).rejects.toThrow('it did not answer in time');
  expect(server.mails).toEqual([]);
});
