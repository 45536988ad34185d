import { setImmediate as nextTurn } from 'node:timers/promises';
import { HeadwayError } from '@/lib/model/errors';
import type { KubeObject } from '@/lib/model/objects';
import { inspectFiles, isWorkflow, type ManifestFiles, refuseErrorsIn } from './admission/admit-file';
import { rehearseRun, storeRun } from './admission/create-run';
import { type Put, putObject } from './admission/put-object';
import { authorise } from './authorise';
import type { Context } from './context';

export interface Applied {
  readonly objects: readonly Put[];
  readonly warnings: readonly string[];
}

/** Creates or replaces the files' objects, and then submits their workflows. A fault or a missing right stores nothing. */
export async function applyManifests(
  context: Context,
  request: ManifestFiles & { readonly dryRun?: boolean },
): Promise<Applied> {
  const files = await inspectFiles(context, request);
  const warnings = refuseErrorsIn(files);
  const manifests = files.flatMap((file) => file.manifests);
  if (manifests.length === 0)
    throw new HeadwayError(
      'Invalid',
      [...warnings, `there is no manifest in ${files.map(({ name = 'the text' }) => name).join(', ')}`].join('\n'),
    );
  const inOrder = manifests.toSorted((a, b) => Number(isWorkflow(a)) - Number(isWorkflow(b)));
  const applyAll = async (dryRun: boolean): Promise<Put[]> => {
    const objects: Put[] = [];
    for (const manifest of inOrder) {
      objects.push(await applyOne(context, manifest, { dryRun, withChange: request.dryRun }));
      // The controller shares this thread.
      await nextTurn();
    }
    return objects;
  };
  const dryRunResult = await applyAll(true);
  return { objects: request.dryRun ? dryRunResult : await applyAll(false), warnings };
}

async function applyOne(
  context: Context,
  manifest: KubeObject,
  options: { dryRun: boolean; withChange?: boolean },
): Promise<Put> {
  if (!isWorkflow(manifest)) return putObject(context, manifest, options);
  const { namespace = '' } = manifest.metadata;
  await authorise(context, { verb: 'create', resource: 'workflows', namespace });
  const { metadata } = await (options.dryRun ? rehearseRun : storeRun)(context, manifest);
  return { kind: 'Workflow', namespace, name: metadata.name ?? '', outcome: 'created' };
}
