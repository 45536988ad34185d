import { Sessions } from '@/controller/api/auth/sessions';
import { openDashboard } from '@/controller/api/http/dashboard';
import { gate } from '@/controller/api/http/gate';
import { listen } from '@/controller/api/http/server';
import { createRouter } from '@/controller/api/routes/router';
import { BASE_PATH } from '@/lib/api/base-path';
import type { RuntimeStatus } from '@/lib/api/settings';
import { type AuthOptions, chosenWays, openAuth } from './auth';
import { openBackend } from './modes';

export interface ServeOptions extends AuthOptions {
  readonly port: number;
  /** Next.js compiles pages as they are edited. */
  readonly development: boolean;
}

export interface Serving {
  /** Only in local mode. */
  readonly runtime?: RuntimeStatus;
  /** What to open in a browser. */
  readonly link: string;
  close(): Promise<void>;
}

/** The controller and the dashboard, in one process. */
export async function serve(options: ServeOptions): Promise<Serving> {
  const { mode, config, clock, log, host, development } = options;
  const ways = chosenWays(options);
  const server = await listen(host, options.port);
  const backend = await openBackend(options);
  const { madeToken, ...auth } = await openAuth(ways, options, backend.kube);
  const sessions = new Sessions(backend.sessions, clock);
  const context = { mode, config, clock, log, access: auth.access, kube: backend.kube, ...backend.ports };
  const router = createRouter(context, sessions);
  const dashboard = await openDashboard(router, { development, host, port: server.port });
  await backend.start();
  const rules = { ...config.server, ...auth, sessions, host, development, health: backend.health, clock, log };
  server.answerWith(gate(rules, dashboard.handle));
  log.info({ mode, url: server.url }, 'serving');
  return {
    link: `${server.url}${BASE_PATH}/${madeToken ? `?token=${madeToken}` : ''}`,
    runtime: backend.ports.consent?.status,
    async close() {
      await server.close();
      await backend.close();
      await dashboard.close();
    },
  };
}
