import { FolderCrashGuard } from '@/controller/adapters/data-folder/crashes';
import { Sessions } from '@/controller/api/auth/sessions';
import { openDashboard } from '@/controller/api/http/dashboard';
import { Limiter } from '@/controller/api/http/limits';
import { securityMiddleware } from '@/controller/api/http/middleware';
import { listen } from '@/controller/api/http/server';
import { createRouter } from '@/controller/api/routes/router';
import { BASE_PATH } from '@/lib/api/base-path';
import type { RuntimeStatus } from '@/lib/api/settings';
import { type AuthOptions, chosenAuthMethods, openAuth } from './auth';
import { openBackend } from './modes';
import { type TlsOptions, usesTls } from './tls-options';

export interface ServeOptions extends AuthOptions, TlsOptions {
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
  const methods = chosenAuthMethods(options);
  const secure = usesTls(options);
  const server = await listen(host, options.port, { secure, clock, log });
  const origin = config.sso?.redirectUrl ? new URL(config.sso.redirectUrl).origin : server.url;
  const baseUrl = config.server?.publicUrl?.replace(/\/+$/, '') ?? origin + BASE_PATH;
  const backend = await openBackend({
    ...options,
    baseUrl,
    crashGuard: new FolderCrashGuard(options.dataDir, options),
  });
  const { generatedToken, ...auth } = await openAuth(methods, options, backend.kube);
  const tls = secure ? await (await import('./tls')).openTls(options, backend.kube) : undefined;
  const sessions = new Sessions(backend.sessions, clock);
  const context = { mode, config, clock, log, baseUrl, access: auth.access, kube: backend.kube, ...backend.ports };
  const router = createRouter(context, sessions);
  const dashboard = await openDashboard(router, { development, host, port: server.port });
  await backend.start();
  const limiter = new Limiter(config.server ?? {}, clock);
  const rules = { ...config.server, ...auth, sessions, limiter, host, development, health: backend.health, log };
  server.start({
    tls,
    http: securityMiddleware(rules, dashboard.handle),
    openGrpc: async () => (await import('@/controller/api/grpc/server')).openGrpc(router, rules),
  });
  log.info({ mode, url: server.url }, 'serving');
  return {
    link: `${server.url}${BASE_PATH}/${generatedToken ? `?token=${generatedToken}` : ''}`,
    runtime: backend.ports.consent?.status,
    async close() {
      tls?.close();
      await server.close();
      await backend.close();
      await dashboard.close();
    },
  };
}
