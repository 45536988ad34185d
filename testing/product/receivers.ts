// Real receivers on loopback.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { type ParsedMail, simpleParser } from 'mailparser';
import { SMTPServer, type SMTPServerOptions } from 'smtp-server';
import { onTestFinished } from 'vitest';
import { serve } from '../server';

export interface Hook {
  readonly url: string;
  /** What it has taken. */
  readonly bodies: unknown[];
  /** How many requests it has answered, with any status. */
  requests: number;
  status: number;
}

export async function startHook(): Promise<Hook> {
  const state = { bodies: [] as unknown[], requests: 0, status: 200 };
  const url = await serve((request, response) => {
    const answer = (body: unknown): void => {
      state.requests += 1;
      if (state.status === 200) state.bodies.push(body);
      response.writeHead(state.status, { location: '/elsewhere' }).end();
    };
    json(request).then(answer, () => response.end());
  });
  return Object.assign(state, { url });
}

export interface MailServer {
  readonly port: number;
  readonly mails: (ParsedMail & { readonly isEncrypted: boolean })[];
}

/** Unless the options say otherwise, it has no TLS and takes mail only from `ada`, with this password. */
export async function startMailServer(password: string, options: SMTPServerOptions = {}): Promise<MailServer> {
  const mails: MailServer['mails'] = [];
  const server = new SMTPServer({
    allowInsecureAuth: true,
    disabledCommands: ['STARTTLS'],
    closeTimeout: 1,
    onAuth: (auth, _, done) =>
      auth.username === 'ada' && auth.password === password
        ? done(null, { user: 'ada' })
        : done(new Error(`no: ${auth.password}`)),
    onData: (stream, { secure }, done) => {
      simpleParser(stream, (error, mail) => {
        if (!error) mails.push({ ...mail, isEncrypted: secure });
        done(error);
      });
    },
    ...options,
  });
  // A client that does not trust the certificate hangs up, which the server reports as an error.
  server.on('error', () => {});
  const socket = server.listen(0, '127.0.0.1');
  await once(socket, 'listening');
  onTestFinished(() => new Promise<void>((resolve) => server.close(resolve)));
  return { port: (socket.address() as AddressInfo).port, mails };
}
