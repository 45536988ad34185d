import { existsSync } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type createNext from 'next';
import { BASE_PATH } from '@/lib/api/base-path';
import { HeadwayError } from '@/lib/model/errors';
import { answerWith } from './fetch-adapter';
import { RouteTable } from './route-table';

/** This code runs from dist/. */
export const PACKAGE_ROOT = fileURLToPath(new URL('..', import.meta.url));

export interface Dashboard {
  readonly handle: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
  close(): Promise<void>;
}

/** Next.js says how long it took to read its config, and has no setting against that. */
async function quietly(work: () => Promise<void>): Promise<void> {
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

interface Options {
  readonly development: boolean;
  readonly host: string;
  readonly port: number;
}

async function openNext({ development, host, port }: Options): Promise<Dashboard> {
  const next: typeof createNext = createRequire(import.meta.url)('next');
  // Next.js listens for upgrades on the server of its first request, where they would pass no gate. Only hot reloading
  // needs them, so otherwise it is given a server that nobody can reach.
  const httpServer = development ? undefined : createServer();
  const app = next({ dev: development, dir: PACKAGE_ROOT, hostname: host, port, httpServer });
  await (development ? app.prepare() : quietly(() => app.prepare()));
  return { handle: app.getRequestHandler(), close: () => app.close() };
}

/** The pages and routes under app/, in this process. Next.js is loaded when a request first needs it. */
export async function openDashboard(options: Options): Promise<Dashboard> {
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
  if (development) return openNext(options);
  const routes = new RouteTable((await import(new URL('routes.js', import.meta.url).href)).default, BASE_PATH);
  let next: Promise<Dashboard> | undefined;
  return {
    async handle(request, response) {
      const route = routes.find(request.method, request.url);
      if (route) return answerWith(route, request, response);
      next ??= openNext(options);
      return (await next).handle(request, response);
    },
    close: async () => (await next)?.close(),
  };
}
