import { once } from 'node:events';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { generate } from 'selfsigned';
import { expect, onTestFinished, test } from 'vitest';
import { testAccess } from '@/testing/artifacts';
import { serve } from '@/testing/server';
import { send } from '../../outbound/request';
import { open } from './http';
import { loginOf } from './http-auth';

const secret = (key) => ({ name: 's', key });
const oauth2 = {
  clientIDSecret: secret('id'),
  clientSecretSecret: secret('secret'),
  tokenURLSecret: secret('url'),
  scopes: ['a', 'b'],
  endpointParams: [{ key: 'audience', value: 'files' }],
};

test.each(['header', 'form', 'nowhere'])('oauth2, with a provider that wants the secret in the %s', async (place) => {
  const provider = await serve(async (request, response) => {
    const form = Object.fromEntries(new URLSearchParams(await text(request)));
    const places = {
      header: request.headers.authorization === `Basic ${btoa('me:p%26q')}`,
      form: form.client_secret === 'p&q',
    };
    const token = [form.grant_type, form.scope, form.audience].join();
    response.writeHead(places[place] ? 200 : 401).end(JSON.stringify({ access_token: token }));
  });
  const url = await serve(({ headers }, response) => response.end(headers.authorization));
  const read = async () =>
    text(
      (await (await open({ url, auth: { oauth2 } }, testAccess({ id: 'me', secret: 'p&q\n', url: provider }))).get())
        .stream,
    );
  expect(await read().catch(({ message }) => message)).toMatch(
    place === 'nowhere' ? /answered 401, and gave no token$/ : /^Bearer client_credentials,a b,files$/,
  );
});

test('clientCert is shown to the server', async () => {
  const [own, client] = await Promise.all(
    ['server', 'reader'].map((value) => generate([{ name: 'commonName', value }])),
  );
  const options = { cert: own.cert, key: own.private, requestCert: true, rejectUnauthorized: false };
  const server = createServer(options, ({ socket }, response) => response.end(socket.getPeerCertificate().subject?.CN));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const access = testAccess({ cert: client.cert, key: client.private });
  const login = await loginOf(
    { clientCert: { clientCertSecret: secret('cert'), clientKeySecret: secret('key') } },
    access,
  );
  const request = {
    url: `https://127.0.0.1:${server.address().port}`,
    method: 'GET',
    insecureSkipVerify: true,
    ...login,
  };
  expect(await text((await send(request, access.outbound)).body)).toBe('reader');
});
