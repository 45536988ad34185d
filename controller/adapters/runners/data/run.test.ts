import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Harness } from '@/testing/runners/local';
import { serve } from '@/testing/server';
import { runData } from './run';
import { locatedData } from './source';

const listing = (artifactPaths, ...expressions) => ({
  data: { source: { artifactPaths }, transformation: expressions.map((expression) => ({ expression })) },
});

async function withFiles() {
  const harness = await Harness.create({ runtime: 'process' });
  for (const key of ['in/b.pdf', 'in/a.txt', 'in/sub/c.pdf', 'in/.headway-gc/receipt', 'index']) {
    const path = join(harness.options.dataDir, 'artifacts/default', key);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  }
  return harness;
}

describe('a data step', () => {
  it.each([
    [{ s3: { key: 'in' } }, ['in/a.txt', 'in/b.pdf', 'in/sub/c.pdf']],
    [{ s3: { key: '/in/sub/' } }, ['in/sub/c.pdf']],
    [{ s3: { bucket: 'my-bucket' } }, ['in/a.txt', 'in/b.pdf', 'in/sub/c.pdf', 'index']],
    [{ s3: { key: 'index' } }, ['index']],
    [{ s3: { key: 'none' }, optional: true }, []],
  ])('lists %j', async (source, keys) => {
    const { phase, message, outputs } = await (await withFiles()).finish(listing(source));
    expect([phase, message, outputs.result]).toEqual(['Succeeded', undefined, JSON.stringify(keys)]);
  });

  it('takes a key for a prefix in the stores other than S3', async () => {
    const folder = join((await withFiles()).options.dataDir, 'artifacts/default');
    const list = (key) => runData(listing({ gcs: { key } }).data, { folder });
    expect(await Promise.all(['in/a', 'ind', 'none'].map(list))).toEqual(['["in/a.txt"]', '["index"]', '[]']);
  });

  it('applies its expressions in order', async () => {
    const template = listing({ s3: { key: 'in' } }, 'filter(data, {# endsWith ".pdf"})', 'map(data, {# + ".ready"})');
    expect((await (await withFiles()).finish(template)).outputs.result).toBe('["in/b.pdf.ready","in/sub/c.pdf.ready"]');
  });

  it.each([
    [listing({ s3: { key: 'none' } }), /nothing at the key none/],
    [listing({ s3: { key: '../other' } }), /not a valid key/],
    [listing({ raw: { data: 'x' } }), /must name a bucket/],
    [listing({ s3: { key: 'in' } }, 'data + 1'), /failed to evaluate/],
    [listing({ s3: { key: 'in' } }, 'map(data, {repeat(#, 40000)})'), /result is over 750 kB/],
  ])('fails, and says why (%#)', async (template, message) => {
    const report = await (await withFiles()).finish(template);
    expect(report).toMatchObject({ phase: 'Failed', message: expect.stringMatching(message) });
  });

  it("gets neither the server's identity nor its network for a bucket that the manifest names", async () => {
    let requests = 0;
    const { host } = new URL(await serve((_, response) => response.end(String(requests++))));
    const secret = { name: 'keys', key: 'k' };
    const data = [{ kind: 'Secret', metadata: { name: 'keys' }, stringData: { k: 'v' } }];
    const harness = await Harness.create({ runtime: 'process', data, outbound: { allowPrivateNetworks: false } });
    const s3 = { endpoint: host, bucket: 'b', insecure: true };
    const messageOf = async (more) => (await harness.finish(listing({ s3: { ...s3, ...more } }))).message;
    expect(await messageOf({ useSDKCreds: true })).toContain("the server's own identity");
    expect(await messageOf({ accessKeySecret: secret, secretKeySecret: secret })).toContain('outbound.allowedHosts');
    expect(requests).toBe(0);
  });

  it.each([
    [{ key: 'k' }, { endpoint: 'repo', bucket: 'own', insecure: true, key: 'k' }],
    [{ bucket: 'other' }, { endpoint: 'repo', bucket: 'other', insecure: true }],
    [
      { endpoint: 'e', bucket: 'b' },
      { endpoint: 'e', bucket: 'b' },
    ],
  ])('takes from the repository what %j leaves out', (written, s3) => {
    const repository = { s3: { endpoint: 'repo', bucket: 'own', insecure: true, keyFormat: 'x' } };
    expect(locatedData(listing({ s3: written }), repository).source.artifactPaths.s3).toEqual(s3);
  });
});
