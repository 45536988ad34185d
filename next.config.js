import { fileURLToPath } from 'node:url';

const basePath = process.env.HEADWAY_BASE_PATH ?? '';

/** @type {import('next').NextConfig} */
export default {
  basePath,
  env: { HEADWAY_BASE_PATH: basePath },
  poweredByHeader: false,
  // Argo's clients end a path with a slash to mean "every namespace".
  skipTrailingSlashRedirect: true,
  experimental: {
    // A server that only answers the API need not hold every page in memory.
    preloadEntriesOnStart: false,
    // A click during an outage waits for the server, and does not lead to the browser's error page.
    useOffline: true,
  },
  images: { unoptimized: true },
  outputFileTracingRoot: fileURLToPath(new URL('.', import.meta.url)),
  // `npm run typecheck` covers the whole project.
  typescript: { ignoreBuildErrors: true },
};
