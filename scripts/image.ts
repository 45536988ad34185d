// Lays out the files of Headway's image: `npm run image -- DIR [--steps-only] [--without-node]`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { IMAGE } from '@/controller/adapters/runners/pod/layout';

const USAGE = `Usage: npm run image -- DIR [--steps-only] [--without-node]

  --steps-only     only what steps' pods need: no dashboard, and no server
  --without-node   for a base image that has Node at ${IMAGE.node}`;

/** A built server compiles nothing and resizes no images, and these are half of its dependencies' size. */
const UNUSED_PACKAGES = /node_modules\/(@next\/swc-|@img\/|sharp$|@types\/)/;
const UNUSED_FILES = /\.(map|d\.[cm]?ts|md)$/;

interface Lockfile {
  packages: Record<string, { dev?: boolean; devOptional?: boolean }>;
}

function run(program: string, args: readonly string[], env: Record<string, string> = {}, cwd = '.'): void {
  execFileSync(program, args, { cwd, stdio: 'inherit', env: { ...process.env, ...env } });
}

function copy(from: string, to: string, skip: (path: string) => boolean = () => false): void {
  mkdirSync(dirname(to), { recursive: true });
  cpSync(from, to, { recursive: true, dereference: true, filter: (path) => !skip(path) });
}

function addShim(root: string): void {
  const flags = ['-trimpath', '-buildvcs=false', '-ldflags=-s -w', '-o', root + IMAGE.shim];
  run('go', ['build', ...flags, '.'], { CGO_ENABLED: '0', GOOS: 'linux' }, 'shim');
}

function addNode(root: string): void {
  if (process.platform !== 'linux') throw new Error("This machine's Node does not run on Linux: use the Dockerfile.");
  copy(process.execPath, root + IMAGE.node);
  const libraries = execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).match(/\/\S+/g) ?? [];
  // Native modules load these, though Node itself may not.
  const folder = dirname(libraries.find((path) => path.includes('/libc.so')) ?? '/');
  const more = ['librt.so.1', 'libutil.so.1', 'libdl.so.2', 'libpthread.so.0'].map((name) => join(folder, name));
  for (const library of [...libraries, ...more.filter((path) => existsSync(path))]) copy(library, root + library);
}

function addServer(root: string): void {
  const home = root + IMAGE.home;
  for (const path of ['next.config.js', 'examples', 'public'].filter((each) => existsSync(each))) {
    copy(path, join(home, path));
  }
  copy('.next', join(home, '.next'), (path) => /^\.next\/(cache|dev)\b/.test(path));
  const { packages }: Lockfile = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  for (const [path, { dev, devOptional }] of Object.entries(packages)) {
    if (!path || dev || devOptional || UNUSED_PACKAGES.test(path) || !existsSync(path)) continue;
    copy(path, join(home, path), (file) => UNUSED_FILES.test(file) || file === join(path, 'node_modules'));
  }
  const launcher = `#!/bin/sh\nexec ${IMAGE.node} ${IMAGE.home}/dist/headway.js "$@"\n`;
  writeFileSync(join(root, dirname(IMAGE.node), 'headway'), launcher, { mode: 0o755 });
}

const options = { 'steps-only': { type: 'boolean' }, 'without-node': { type: 'boolean' } } as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [folder] = positionals;
if (!folder || positionals.length > 1) {
  console.error(USAGE);
  process.exit(2);
}
// npm runs scripts in the project's folder, and says where it was called from.
const root = resolve(process.env.INIT_CWD ?? '.', folder);
if (existsSync(root) && readdirSync(root).length > 0 && !existsSync(root + IMAGE.shim)) {
  console.error(`${root} holds other files. Name an empty folder, or a new one.`);
  process.exit(2);
}

run('npm', ['run', '-s', values['steps-only'] ? 'build:controller' : 'build']);
addShim(root);
for (const path of ['dist', 'package.json']) copy(path, join(root + IMAGE.home, path));
if (!values['without-node']) addNode(root);
if (!values['steps-only']) addServer(root);
console.log(`The image's files are in ${root}.`);
