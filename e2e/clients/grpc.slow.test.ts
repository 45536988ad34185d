// Argo's examples are not part of this project, so their test is skipped where they are absent.
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readManifests } from '@/lib/language/manifests';
import { stringifyJson } from '@/lib/model/json-text';
import { argoEnv } from '@/testing/clients/argo-cli';
import { temporaryFolder } from '@/testing/folder';
import { Program } from '@/testing/product/cli';
import { manifest, SAYING } from '@/testing/product/manifests';
import { startServer } from '@/testing/product/server';

const EXAMPLES = '../shared/conformance/examples';

async function argo(env, ...args) {
  const { code, stdout, stderr } = await new Program('argo', args, { env }).exit;
  if (code !== 0) throw new Error(`argo ${args[0]} exited with ${code}:\n${stderr}`);
  return stdout;
}

function filesOf(objects) {
  const folder = temporaryFolder();
  return objects.map((object) => {
    const file = join(folder, `${object.metadata.name}.json`);
    writeFileSync(file, stringifyJson(object));
    return file;
  });
}

test('the argo CLI needs only an address and a token, once it trusts the certificate', async () => {
  const server = await startServer({ args: ['--tls-self-signed'] });
  onTestFinished(() => server.halt().then(() => server.stop()));
  const untrusting = {
    ARGO_SERVER: new URL(server.url).host,
    ARGO_TOKEN: `Bearer ${server.token}`,
    HOME: temporaryFolder(),
    KUBECONFIG: undefined,
  };
  const env = { ...untrusting, SSL_CERT_FILE: join(server.dataDir, 'self-signed.crt') };
  const [file] = filesOf([manifest('Workflow', { name: 'plain' }, SAYING)]);
  expect(await argo(env, 'submit', '--log', file)).toContain('said hello');
  expect(await argo(env, 'list')).toContain('plain');
  expect(await argo(env, 'list', '--argo-http1')).toContain('plain');
  await expect(argo(untrusting, 'list')).rejects.toThrow('certificate');
  expect(await argo(untrusting, 'list', '-k')).toContain('plain');
  await expect(argo(env, 'list', '--secure=false')).rejects.toThrow('this port speaks TLS');
});

const documentsIn = (file) => readManifests(readFileSync(file)).documents.map(({ value }) => value);
const yamlIn = (folder) => readdirSync(folder).flatMap((name) => (name.endsWith('.yaml') ? join(folder, name) : []));

/** Of a run of JSON objects, as the CLI prints them. Protobuf has no place for an object's kind. */
function printed(text) {
  return JSON.parse(`[${text.replaceAll('\n}\n{', '},{')}]`).map(({ apiVersion, kind, ...object }) => object);
}

test.skipIf(!existsSync(EXAMPLES))(`the examples in ${EXAMPLES} make the same round trip as over REST`, async () => {
  // Suspended, so that no step runs.
  const workflows = yamlIn(EXAMPLES).map((file, index) => {
    const { metadata, spec } = documentsIn(file).find(({ kind }) => kind === 'Workflow');
    const { labels, annotations } = metadata;
    return manifest('Workflow', { name: `example-${index}`, labels, annotations }, { ...spec, suspend: true });
  });
  const names = workflows.map(({ metadata }) => metadata.name);
  const templates = [...yamlIn(join(EXAMPLES, 'support')), ...yamlIn(EXAMPLES)]
    .flatMap(documentsIn)
    .filter(({ kind }) => kind.endsWith('Template'));

  async function submitOver(protocol) {
    const server = await startServer();
    onTestFinished(() => server.halt().then(() => server.stop()));
    for (const template of templates) await server.api.apply(stringifyJson(template));
    // A CLI of an earlier release does not know every field.
    await argo(argoEnv(server.api, protocol), 'submit', '--strict=false', '-o', 'name', ...filesOf(workflows));
    const stored = [];
    for (const name of names) {
      const { metadata, spec } = await server.api.waitFor(name, ({ status }) => status?.phase);
      stored.push({ annotations: metadata.annotations, spec });
    }
    return { api: server.api, stored };
  }

  const [{ api, stored }, overRest] = await Promise.all([submitOver('gRPC'), submitOver('REST')]);
  expect(stored.length).toBeGreaterThan(100);
  expect(stored).toEqual(overRest.stored);
  const get = async (protocol) => printed(await argo(argoEnv(api, protocol), 'get', '-o', 'json', ...names));
  const got = await get('gRPC');
  expect(got.map(({ metadata }) => metadata.name)).toEqual(names);
  expect(got).toEqual(await get('REST'));
});
