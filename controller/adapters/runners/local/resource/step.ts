// In local mode the server itself carries out a resource template, on its own store.

import { mkdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Step } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import { explained } from '@/lib/language/errors';
import { loadEmbedded } from '@/lib/language/yaml/embedded';
import { messageOf } from '@/lib/model/json';
import { isQuery, type ResourceTemplate } from '@/lib/model/template';
import { WORKFLOW } from '../../../kubernetes/kinds';
import { EXIT_TROUBLE } from '../../pod/shim-protocol';
import { runResource } from '../../resource/run';
import type { RunServerStep } from '../../server/step';
import { type ArtifactServices, StepArtifacts } from '../artifacts';
import type { FolderLayout } from '../layout';
import { StoredObjects } from './objects';
import { answerInThread } from './queries';
import { StoreApi } from './store-api';

interface ResourceServices extends ArtifactServices {
  readonly layout: FolderLayout;
  readonly store: Pick<Store, 'objects' | 'runs'>;
}

async function manifestOf(step: Step, services: ResourceServices, signal: AbortSignal): Promise<string | undefined> {
  const { manifest, manifestFrom } = step.template.resource ?? {};
  if (!manifestFrom) return manifest;
  const artifacts = step.template.inputs?.artifacts?.filter(({ name }) => name === manifestFrom.artifact.name);
  const folder = services.layout.attempt(step.attempt);
  const file = join(folder.work, 'manifest');
  await mkdir(folder.work, { recursive: true });
  try {
    const only = { ...step, template: { ...step.template, inputs: { artifacts } } };
    await new StepArtifacts(only, folder, services).loadInPlace(async () => file, signal);
    return await readFile(file, 'utf8');
  } finally {
    await rm(folder.path, { recursive: true, force: true });
  }
}

export function resourceStep(services: ResourceServices): RunServerStep {
  return async (step, { signal, hold }) => {
    const { attempt, template, mustExist } = step;
    const resource = { ...template.resource, manifest: await manifestOf(step, services, signal) } as ResourceTemplate;
    if (mustExist && resource.action === 'patch' && resource.mergeStrategy === 'json') {
      throw new Error('the server restarted during the JSON patch, which may or may not have been applied');
    }
    const { apiVersion, kind } = WORKFLOW;
    const declared = template.outputs?.parameters ?? [];
    const queries = declared.filter(isQuery);
    try {
      const values = await runResource(new StoreApi(new StoredObjects(services.store, services.layout), attempt), {
        resource,
        owner: { apiVersion, kind, name: attempt.run.name, uid: attempt.run.uid },
        parameters: queries,
        answerQuery: (query, subject) => answerInThread(query, subject, signal),
        parseManifest: (text) =>
          explained(
            () => 'the manifest cannot be read',
            () => loadEmbedded(text),
          ),
        signal,
        onWait: (detail) => hold({ kind: 'resource', detail }),
      });
      const parameters = declared.map((each) => ({ ...each, value: values[queries.indexOf(each)] ?? each.value }));
      return { phase: 'Succeeded', outputs: { exitCode: '0', ...(parameters.length > 0 && { parameters }) } };
    } catch (error) {
      signal.throwIfAborted();
      // On a cluster this is the exit of a container, which `retryStrategy` and `continueOn` take as a failure.
      return { phase: 'Failed', message: messageOf(error), outputs: { exitCode: String(EXIT_TROUBLE) } };
    }
  };
}
