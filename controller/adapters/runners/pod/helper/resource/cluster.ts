// Carries out a resource template with the rights of the pod that it runs in.
import { readFile, writeFile } from 'node:fs/promises';
import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { ResourceApi } from '../../../resource/api';
import { answerQuery } from '../../../resource/query';
import { runResource } from '../../../resource/run';
import type { ResourceJob } from '../job';
import { kindOfManifest, kindOfType } from './discovery';
import { VERBS } from './verbs';

function clusterApi(client: KubeClient): ResourceApi {
  return {
    namespace: client.namespace,
    kindOfManifest: (apiVersion, kind) => kindOfManifest(client, apiVersion, kind),
    kindOfType: (type) => kindOfType(client, type),
    list: async (kind, filter) => (await client.list(kind, filter)).items,
    perform: (action, order) => VERBS[action]({ ...order, client }),
  };
}

export async function runResourceJob(client: KubeClient, job: ResourceJob): Promise<void> {
  const { resource, manifestFile, owner, outputs } = job;
  const manifest = manifestFile ? await readFile(manifestFile, 'utf8') : resource.manifest;
  const parameters = outputs.map(({ parameter }) => parameter);
  const values = await runResource(clusterApi(client), {
    resource: { ...resource, manifest },
    owner,
    parameters,
    answerQuery,
    say: console.log,
  });
  for (const [index, { file }] of outputs.entries()) await writeFile(file, `${values[index]}\n`);
}
