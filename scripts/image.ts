// Lays out the files of Headway's image: `npm run image -- DIR [--steps-only] [--without-node] [--arch ARCH]`.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { IMAGE } from '@/controller/adapters/runners/pod/layout';

const USAGE = `Usage: npm run image -- DIR [--steps-only] [--without-node] [--arch ARCH]

  --steps-only     only what steps' pods need: no dashboard, and no server
  --without-node   for a base image that has Node at ${IMAGE.node}
  --arch ARCH      amd64 or arm64; another than this machine's needs --without-node`;

/** Node's names for the architectures, by those of Go and of images. */
const CPUS: Readonly<Record<string, string>> = { amd64: 'x64', arm64: 'arm64' };

/** A built server compiles nothing and resizes no images, and these are half of its dependencies' size. */
const UNUSED_PACKAGES = /node_modules\/(@next\/swc-|@img\/|sharp$|@types\/|@libsql\/.*-musl$)/;
const UNUSED_FILES = /\.(map|d\.[cm]?ts|md)$/;

const SERVER_FILES = [
  'next.config.js',
  'examples',
  'public',
  'deploy/cluster/rights.yaml',
  'docs',
  'README.md',
  'CHANGELOG.md',
];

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

function addShim(root: string, arch: string): void {
  const flags = ['-trimpath', '-buildvcs=false', '-ldflags=-s -w', '-o', root + IMAGE.shim];
  run('go', ['build', ...flags, '.'], { CGO_ENABLED: '0', GOOS: 'linux', GOARCH: arch }, 'shim');
}

function addNode(root: string): void {
  copy(process.execPath, root + IMAGE.node);
  const libraries = execFileSync('ldd', [process.execPath], { encoding: 'utf8' }).match(/\/\S+/g) ?? [];
  // Native modules load these, though Node itself may not.
  const folder = dirname(libraries.find((path) => path.includes('/libc.so')) ?? '/');
  const more = ['librt.so.1', 'libutil.so.1', 'libdl.so.2', 'libpthread.so.0'].map((name) => join(folder, name));
  for (const library of [...libraries, ...more.filter((path) => existsSync(path))]) copy(library, root + library);
}

/** Copies what the server needs from the `node_modules` of the folder `from`. */
function addPackages(home: string, from: string): void {
  const { packages }: Lockfile = JSON.parse(readFileSync('package-lock.json', 'utf8'));
  for (const [path, { dev, devOptional }] of Object.entries(packages)) {
    const source = join(from, path);
    if (!path || dev || devOptional || UNUSED_PACKAGES.test(path) || !existsSync(source)) continue;
    copy(source, join(home, path), (file) => UNUSED_FILES.test(file) || file === join(source, 'node_modules'));
  }
}

/** libsql has a native package for each platform, and npm installed only this machine's. */
function addForeignPackages(home: string, arch: string): void {
  const folder = mkdtempSync(join(tmpdir(), 'headway-packages-'));
  try {
    for (const file of ['package.json', 'package-lock.json']) copy(file, join(folder, file));
    const platform = ['--os=linux', `--cpu=${CPUS[arch]}`, '--libc=glibc'];
    run('npm', ['ci', '--prefix', folder, '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund', ...platform]);
    addPackages(home, folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

function isThisMachine(arch: string): boolean {
  return process.platform === 'linux' && process.arch === CPUS[arch];
}

function addServer(root: string, arch: string): void {
  const home = root + IMAGE.home;
  for (const path of SERVER_FILES.filter((each) => existsSync(each))) {
    copy(path, join(home, path), (file) => file === 'docs/images');
  }
  copy('.next', join(home, '.next'), (path) => /^\.next\/(cache|dev)\b/.test(path));
  if (isThisMachine(arch)) addPackages(home, '.');
  else addForeignPackages(home, arch);
  // The Kubernetes client loads `punycode`, of which Node would warn at the top of every pod's log.
  const launcher = `#!/bin/sh\nexec ${IMAGE.node} --disable-warning=DEP0040 ${IMAGE.home}/dist/headway.js "$@"\n`;
  writeFileSync(join(root, dirname(IMAGE.node), 'headway'), launcher, { mode: 0o755 });
}

function refuse(message: string): never {
  console.error(message);
  process.exit(2);
}

const options = {
  'steps-only': { type: 'boolean' },
  'without-node': { type: 'boolean' },
  arch: { type: 'string' },
} as const;
const { values, positionals } = parseArgs({ options, allowPositionals: true });
const [folder] = positionals;
const arch = values.arch || (process.arch === 'x64' ? 'amd64' : process.arch);
if (!folder || positionals.length > 1 || !Object.hasOwn(CPUS, arch)) refuse(USAGE);
if (!values['without-node'] && !isThisMachine(arch)) {
  refuse(`This machine's Node does not run on linux/${arch}. Use the Dockerfile, or --without-node.`);
}
// npm runs scripts in the project's folder, and says where it was called from.
const root = resolve(process.env.INIT_CWD ?? '.', folder);
if (existsSync(root) && readdirSync(root).length > 0 && !existsSync(root + IMAGE.shim)) {
  refuse(`${root} holds other files. Name an empty folder, or a new one.`);
}

run('npm', ['run', '-s', values['steps-only'] ? 'build:controller' : 'build']);
addShim(root, arch);
for (const path of ['dist', 'package.json', 'LICENSE']) copy(path, join(root + IMAGE.home, path));
if (!values['without-node']) addNode(root);
if (!values['steps-only']) addServer(root, arch);
console.log(`The image's files are in ${root}.`);
