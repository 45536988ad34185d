import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import type createNext from 'next';
import { PACKAGE_ROOT } from '@/controller/base/package-root';
import { BASE_PATH } from '@/lib/api/base-path';
import { HeadwayError } from '@/lib/model/errors';
import { ROUTER_PATH, type Router } from '../routes/router';
import { mount, type NodeHandler } from './mount';

declare global {
  /** Next.js bundles its own copy of every module, so app/ can reach the running router only through a global. */
  var headwayRouter: Router | undefined;
}

export interface Dashboard {
  readonly handle: NodeHandler;
  close(): Promise<void>;
}

/** Next.js says how long it took to read its config, and has no setting against that. */
async function withoutConsoleLog(work: () => Promise<void>): Promise<void> {
  const { log } = console;
  console.log = () => {};
  try {
    await work();
  } finally {
    console.log = log;
  }
}

function checkBasePath({ HEADWAY_BASE_PATH: asked = BASE_PATH }: NodeJS.ProcessEnv): void {
  if (asked === BASE_PATH) return;
  throw new HeadwayError(
    'Invalid',
    `HEADWAY_BASE_PATH is "${asked}", but the dashboard was built with "${BASE_PATH}"; build or install it again`,
  );
}

interface DashboardOptions {
  readonly development: boolean;
  readonly host: string;
  readonly port: number;
}

async function openNext({ development, host, port }: DashboardOptions): Promise<Dashboard> {
  const next: typeof createNext = createRequire(import.meta.url)('next');
  // Next.js listens for upgrades on the server of its first request, where they would bypass the security middleware.
  // Only hot reloading needs them, so otherwise it is given a server that nobody can reach.
  const httpServer = development ? undefined : createServer();
  const app = next({ dev: development, dir: PACKAGE_ROOT, hostname: host, port, httpServer });
  await (development ? app.prepare() : withoutConsoleLog(() => app.prepare()));
  return { handle: app.getRequestHandler(), close: () => app.close() };
}

/** The router, and the pages under app/. Next.js is loaded when a request first needs it. */
export async function openDashboard(router: Router, options: DashboardOptions): Promise<Dashboard> {
  const { development } = options;
  if (!development && !existsSync(join(PACKAGE_ROOT, '.next', 'BUILD_ID'))) {
    throw new HeadwayError('Unavailable', 'the dashboard is not built; run `npm run build`');
  }
  checkBasePath(process.env);
  // Next.js, its config and React read these as they load.
  Object.assign(process.env, {
    NODE_ENV: development ? 'development' : 'production',
    NEXT_TELEMETRY_DISABLED: '1',
    HEADWAY_BASE_PATH: BASE_PATH,
  });
  globalThis.headwayRouter = router;
  const routes = mount(router);
  let next: Promise<Dashboard> | undefined;
  return {
    async handle(request, response) {
      const [target = ''] = (request.url ?? '').split('?', 1);
      const path = target.startsWith(BASE_PATH) ? target.slice(BASE_PATH.length) : '';
      // In development, app/api passes these to the same router, so that Next.js logs them beside the pages.
      if (ROUTER_PATH.test(path) && !(development && path.startsWith('/api/'))) return routes(request, response);
      next ??= openNext(options);
      return (await next).handle(request, response);
    },
    close: async () => (await next)?.close(),
  };
}
