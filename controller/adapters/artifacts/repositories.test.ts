import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { withRepositoryRef } from '@/lib/model/artifact-repository-ref';
import { serve } from '@/testing/server';
import { Repositories } from './repositories';

const objects = { get: async () => undefined };
const bucketAt = (url, more) => ({ s3: { endpoint: new URL(url).host, insecure: true, bucket: 'old', ...more } });

async function download(artifactRepository, options) {
  const status = withRepositoryRef({}, { default: true, artifactRepository });
  const run = { metadata: { namespace: 'a' }, spec: {}, frozen: {}, status };
  return text((await new Repositories({ objects, ...options }).open(run, { name: 'art', s3: { key: 'k' } })).stream);
}

test("a run's artifacts are read from the repository in its status, after the config has moved on", async () => {
  const url = await serve((request, response) => response.end(request.url));
  expect(await download(bucketAt(url), { artifactRepository: bucketAt(url, { bucket: 'new' }) })).toMatch(/^\/old\/k/);
  expect(await download(bucketAt(url), { formerArtifactRepositories: [bucketAt(url)] })).toMatch(/^\/old\/k/);
});

test("a status earns neither the server's network nor its identity", async () => {
  const url = await serve((_request, response) => response.end());
  await expect(download(bucketAt(url), {})).rejects.toThrow("on the server's own network");
  for (const more of [{ bucket: 'other' }, { roleARN: 'admin' }]) {
    const asked = bucketAt(url, { useSDKCreds: true, ...more });
    await expect(download(asked, { artifactRepository: bucketAt(url) })).rejects.toThrow("the server's own identity");
  }
});
