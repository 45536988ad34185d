import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

const UNIT = ['{lib,controller,cli,components,app,scripts,testing}/**/*.test.{ts,tsx}'];
// These need a Kubernetes cluster, Podman, PostgreSQL or an S3 server.
const CLUSTER = ['**/*.cluster.test.ts'];
const SLOW = ['**/*.slow.test.ts'];
const NEVER = ['**/node_modules/**'];

export default defineConfig({
  resolve: { alias: { '@': fileURLToPath(new URL('.', import.meta.url)) } },
  test: {
    // Limits only catch a hang; no test measures speed.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    projects: [
      { extends: true, test: { name: 'unit', include: UNIT, exclude: [...NEVER, ...CLUSTER, ...SLOW] } },
      { extends: true, test: { name: 'e2e', include: ['e2e/**/*.test.ts'], exclude: [...NEVER, ...CLUSTER, ...SLOW] } },
      {
        extends: true,
        test: {
          name: 'cluster',
          include: CLUSTER,
          exclude: NEVER,
          fileParallelism: false,
          globalSetup: 'testing/cluster/global-setup.ts',
        },
      },
      { extends: true, test: { name: 'slow', include: SLOW, exclude: NEVER, fileParallelism: false } },
    ],
  },
});
