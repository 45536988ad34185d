import { randomUUID } from 'node:crypto';
import { type BrowserContext, test as base, expect } from '@playwright/test';
import { SESSION_KEY_FRAGMENT, SESSION_KEY_ITEM } from '@/lib/api/session';
import { Client } from '../product/client';
import { type ServerOptions, startServer, type TestServer } from '../product/server';
import { RunPage } from './run-page';
import { RunsPage } from './runs-page';
import { SubmitPage } from './submit-page';

const { HEADWAY_SERVER, HEADWAY_TOKEN = '', HEADWAY_NAMESPACE = 'default' } = process.env;

/** The tests run against a server that somebody else started, as on a cluster. */
export const IS_REMOTE = HEADWAY_SERVER !== undefined;

interface Fixtures {
  /** The shared server, in a namespace of the test's own. A remote server's tests all use HEADWAY_NAMESPACE. */
  api: Client;
  /** A word that no other test uses, for names and labels. */
  unique: string;
  runPage: RunPage;
  runsPage: RunsPage;
  submitPage: SubmitPage;
  /** Starts a server for this test alone, and signs the browser in to it. Skips the test on a remote server. */
  ownServer: (options?: ServerOptions) => Promise<TestServer>;
}

async function signIn(context: BrowserContext, { url, token }: Client): Promise<void> {
  const { headers } = await fetch(`${url}/?token=${token}`, { redirect: 'manual', headers: { accept: 'text/html' } });
  const [, name = '', value = ''] = /^([^=]+)=([^;]+)/.exec(headers.get('set-cookie') ?? '') ?? [];
  const key = headers.get('location')?.split(SESSION_KEY_FRAGMENT)[1] ?? '';
  await context.addCookies([{ name, value, url }]);
  // The same as opening the link, without loading a page for every test.
  await context.addInitScript(
    (session) => location.origin === session.url && localStorage.setItem(session.item, session.key),
    { url, key, item: SESSION_KEY_ITEM },
  );
}

/** `page` is signed in to the shared server, and fails its test if it throws or breaks the security policy. */
export const test = base.extend<Fixtures, { sharedServer: Client }>({
  sharedServer: [
    // oxlint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      if (HEADWAY_SERVER) return provide(new Client(HEADWAY_SERVER, HEADWAY_TOKEN));
      const server = await startServer();
      await provide(server.api);
      await server.stop();
    },
    { scope: 'worker' },
  ],
  baseURL: ({ sharedServer }, provide) => provide(sharedServer.url),
  async context({ context, sharedServer }, provide) {
    const faults: string[] = [];
    context.on('weberror', (thrown) => faults.push(String(thrown.error().stack)));
    context.on('console', (line) => line.text().includes('Content Security Policy') && faults.push(line.text()));
    await signIn(context, sharedServer);
    await provide(context);
    expect(faults).toEqual([]);
  },
  // oxlint-disable-next-line no-empty-pattern -- as above
  unique: ({}, provide) => provide(`t${randomUUID().slice(0, 6)}`),
  api: ({ sharedServer, unique }, provide) => provide(sharedServer.in(IS_REMOTE ? HEADWAY_NAMESPACE : unique)),
  runPage: ({ page }, provide) => provide(new RunPage(page)),
  runsPage: ({ page }, provide) => provide(new RunsPage(page)),
  submitPage: ({ page }, provide) => provide(new SubmitPage(page)),
  async ownServer({ context }, provide, info) {
    info.skip(IS_REMOTE, 'it needs a server of its own');
    const started: TestServer[] = [];
    await provide(async (options) => {
      const server = await startServer(options);
      started.push(server);
      await signIn(context, server.api);
      return server;
    });
    for (const server of started) await server.stop();
  },
});

export { expect };
