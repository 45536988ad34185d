// Builds what is out of date: `tsx scripts/build.ts [controller] [dashboard]`, and both if neither is named.
import { spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import { type BuildOptions, build } from 'esbuild';
import manifest from '../package.json';
import { commandsApart, inOneChunk } from './bundling';
import { buildIfStale, type Product } from './fingerprint';

/** Programs, by their name in dist/. All files land in dist/ itself, so each can find the others beside it. */
const ENTRY_POINTS = {
  headway: 'cli/main.ts',
  'pod-helper': 'controller/adapters/runners/pod/helper/main.ts',
};

/** The commands whose start people wait for most often. Bundled apart, the server also holds 2 MB less. */
const QUICK_COMMANDS = { run: 'cli/run/index.ts', lint: 'cli/lint.ts', serve: 'cli/serve.ts' };

/** The programs of worker threads. Bundled apart, so that they split no chunk that a command loads. */
const THREADS = {
  'yaml-thread': 'controller/api/service/admission/yaml-thread.ts',
  'query-thread': 'controller/adapters/runners/local/resource/query-thread.ts',
  'regex-thread': 'controller/api/service/logs/regex-thread.ts',
  'watchdog-thread': 'controller/adapters/data-folder/crashes/watchdog-thread.ts',
};

const COMMON_SOURCES = ['lib', 'examples', 'package.json', 'package-lock.json', 'tsconfig.json'];

const BUNDLING: BuildOptions = {
  outdir: 'dist',
  bundle: true,
  // Each command loads only its own chunks, and little text, so `lint` and `run` start fast. Names stay, for stack traces.
  splitting: true,
  minifyWhitespace: true,
  minifySyntax: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  // The OSS client asks for proxy-agent, which is not installed, only if it is told to use a proxy.
  external: [...Object.keys(manifest.dependencies), 'proxy-agent'],
  define: {
    'process.env.HEADWAY_BASE_PATH': JSON.stringify(process.env.HEADWAY_BASE_PATH ?? ''),
    // jq's loader reads it, and a module has none.
    __dirname: 'import.meta.dirname',
  },
  // Bundled CommonJS libraries still call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as makeRequire } from 'node:module'; const require = makeRequire(import.meta.url);",
  },
  logLevel: 'warning',
};

const controller: Product = {
  name: 'the controller',
  folder: 'dist',
  sources: [...COMMON_SOURCES, 'cli', 'controller', 'scripts'],
  async build() {
    rmSync('dist', { recursive: true, force: true });
    const apart = commandsApart(ENTRY_POINTS.headway, Object.keys(QUICK_COMMANDS));
    await build({ ...BUNDLING, entryPoints: ENTRY_POINTS, plugins: [apart] });
    for (const [name, file] of Object.entries(QUICK_COMMANDS))
      await build({ ...BUNDLING, entryPoints: { [name]: file }, plugins: [inOneChunk(file)] });
    await build({ ...BUNDLING, entryPoints: THREADS });
  },
};

const dashboard: Product = {
  name: 'the dashboard',
  folder: '.next',
  sources: [...COMMON_SOURCES, 'app', 'components', 'public', 'next.config.js', 'postcss.config.js'],
  async build() {
    const next = createRequire(import.meta.url).resolve('next/dist/bin/next');
    // A Turbopack build links into node_modules, and cannot start once it has been packed.
    const { status } = spawnSync(process.execPath, [next, 'build', '--webpack'], {
      stdio: 'inherit',
      env: { ...process.env, NODE_ENV: 'production', NEXT_TELEMETRY_DISABLED: '1' },
    });
    if (status !== 0) process.exit(status ?? 1);
  },
};

const named = process.argv.slice(2);
for (const [name, product] of Object.entries({ controller, dashboard })) {
  if (named.length === 0 || named.includes(name)) await buildIfStale(product);
}
