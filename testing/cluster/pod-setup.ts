// What tests with real pods need of the cluster: our image, steps' rights and a bucket.
import { execFile, spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { copyFile, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import type { PodConfig } from '@/controller/adapters/runners/pod/layout';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { until } from '../product/until';
import { kubectl } from './cluster';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
export const TEST_CLUSTER = join(ROOT, '../shared/test-cluster');
export const hasTestCluster = process.env.TEST_CLUSTER_MODE === 'full' && existsSync(TEST_CLUSTER);
const run = promisify(execFile);

/** A cluster that is only an API server runs no pods. */
export const runsPods = process.env.TEST_CLUSTER_MODE !== 'api-only';
/** A bucket that pods can reach is served from the test cluster's node. */
export const canServeBucket =
  hasTestCluster && (process.env.PATH ?? '').split(':').some((dir) => existsSync(join(dir, 'rclone')));

/** With these listed, no test asks a registry for an entrypoint. */
const ENTRYPOINTS: PodConfig['images'] = {
  'argoproj/argosay:v2': { entrypoint: ['/argosay'] },
  'argoproj/argosay:v1': { cmd: ['cowsay'] },
  'docker/whalesay:latest': { cmd: ['cowsay'] },
  'alpine:3.23': { cmd: ['sh'] },
  busybox: { cmd: ['sh'] },
};

export async function podConfig(): Promise<PodConfig> {
  return { images: ENTRYPOINTS, executor: { image: await headwayImage('steps') } };
}

/** On test-cluster it is built from this checkout. Any other cluster must have been given it. */
export async function headwayImage(part: 'steps' | 'whole'): Promise<string> {
  if (process.env.HEADWAY_TEST_IMAGE || !hasTestCluster) return process.env.HEADWAY_TEST_IMAGE || 'headway:dev';
  const hash = createHash('sha256');
  for (const folder of ['dist', 'shim']) {
    for (const file of readdirSync(join(ROOT, folder)).sort()) hash.update(readFileSync(join(ROOT, folder, file)));
  }
  const tag = `headway-${part}:${hash.digest('hex').slice(0, 12)}`;
  if ((await run(TEST_CLUSTER, ['ctr', 'images', 'list', '--quiet'])).stdout.includes(tag)) return tag;
  const folder = await mkdtemp(join(tmpdir(), 'headway-image-'));
  try {
    await run('npm', ['run', '-s', 'image', '--', folder, ...(part === 'steps' ? ['--steps-only'] : [])], {
      cwd: ROOT,
    });
    await run(TEST_CLUSTER, ['build-image', folder, tag]);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
  return tag;
}

/** Loads an image of one static program, `/echo`: no shell, no libc, no /tmp and no users. */
export async function loadBareImage(): Promise<string> {
  const tag = 'headway-bare:1';
  const cwd = await mkdtemp(join(tmpdir(), 'headway-image-'));
  try {
    await copyFile('/bin/busybox', join(cwd, 'echo'));
    await run('tar', ['-cf', 'layer.tar', 'echo'], { cwd });
    const layer = createHash('sha256').update(await readFile(join(cwd, 'layer.tar')));
    const rootfs = { type: 'layers', diff_ids: [`sha256:${layer.digest('hex')}`] };
    const architecture = process.arch === 'x64' ? 'amd64' : process.arch;
    await writeFile(join(cwd, 'config.json'), JSON.stringify({ architecture, os: 'linux', rootfs }));
    const manifest = [{ Config: 'config.json', Layers: ['layer.tar'], RepoTags: [tag] }];
    await writeFile(join(cwd, 'manifest.json'), JSON.stringify(manifest));
    await run('tar', ['-cf', 'image.tar', 'manifest.json', 'config.json', 'layer.tar'], { cwd });
    await run(TEST_CLUSTER, ['load-image', join(cwd, 'image.tar')]);
  } finally {
    await rm(cwd, { recursive: true, force: true });
  }
  return tag;
}

/** Lets the namespace's default service account report results, and act on objects in resource templates. */
export async function grantStepRights(namespace: string): Promise<void> {
  const rights = readFileSync(join(ROOT, 'e2e/conformance/cluster-rights.yaml'), 'utf8');
  await kubectl(['apply', '-f', '-'], rights.replaceAll('namespace: default', `namespace: ${namespace}`));
}

export interface Bucket {
  readonly repository: ArtifactRepository;
  /** Each key is a file under it. */
  readonly folder: string;
  stop(): Promise<void>;
}

/** Also puts its keys in the namespace. */
export async function serveBucket(namespace: string): Promise<Bucket> {
  const served = await mkdtemp(join(tmpdir(), 'headway-bucket-'));
  const folder = join(served, 'artifacts');
  await mkdir(folder);
  const address = `${process.env.TEST_CLUSTER_NODE_IP}:0`;
  const flags = ['--addr', address, '--auth-key', 'test-id,test-key'];
  const server = spawn(TEST_CLUSTER, ['exec', 'rclone', 'serve', 's3', ...flags, served], {
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  let printed = '';
  server.stderr.on('data', (chunk) => {
    printed += chunk;
  });
  const endpoint = await until('rclone to listen', () => /http:\/\/([\d.]+:\d+)/.exec(printed)?.[1]);
  await kubectl([
    '-n',
    namespace,
    'create',
    'secret',
    'generic',
    'bucket',
    '--from-literal=id=test-id',
    '--from-literal=key=test-key',
  ]);
  const keys = { accessKeySecret: { name: 'bucket', key: 'id' }, secretKeySecret: { name: 'bucket', key: 'key' } };
  return {
    repository: { s3: { endpoint, bucket: 'artifacts', insecure: true, ...keys } },
    folder,
    async stop() {
      server.kill();
      await once(server, 'exit');
      await rm(served, { recursive: true, force: true });
    },
  };
}
