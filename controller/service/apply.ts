import { loadAll } from 'js-yaml';
import { HeadwayError } from '@/lib/model/errors';
import { CONFIG_MAP, type Kind, SECRET } from '@/lib/model/kinds';
import type { Workflow } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import { storeRun } from './admission/create-run';
import { type Put, putObject } from './admission/put-object';
import { withSubmitOptions } from './admission/submit-options';
import { ARGO_KINDS } from './argo/kinds';
import { authorise } from './authorise';
import type { Caller, Context } from './context';

const KINDS: readonly Kind[] = [...Object.values(ARGO_KINDS).map(({ kind }) => kind), CONFIG_MAP, SECRET];

export interface ApplyRequest {
  /** YAML or JSON, with any number of documents. */
  readonly source: string | Uint8Array;
  /** What to call it in faults. */
  readonly file?: string;
  /** For the objects that name none. */
  readonly namespace?: string;
  /** `name=value`, for its workflows. */
  readonly parameters?: string[];
  readonly dryRun?: boolean;
}

export interface Applied {
  readonly objects: readonly Put[];
  readonly warnings: readonly string[];
}

/** Submits a file's workflows, after creating or replacing its other objects. */
export async function applyManifests(context: Context, caller: Caller, request: ApplyRequest): Promise<Applied> {
  const objects: Put[] = [];
  const manifests = loadAll(Buffer.from(request.source).toString(), null, { json: true }).filter(
    Boolean,
  ) as KubeObject[];
  for (const each of manifests.toSorted((a, b) => Number(a.kind === 'Workflow') - Number(b.kind === 'Workflow'))) {
    const namespace = each.metadata.namespace ?? request.namespace ?? 'default';
    const manifest = { ...each, metadata: { ...each.metadata, namespace } };
    const kind = KINDS.find((known) => known.kind === each.kind);
    if (kind) objects.push(await putObject(context, caller, kind, manifest, request));
    else if (each.kind === 'Workflow') {
      await authorise(context, caller, { verb: 'create', resource: 'workflows', namespace });
      const run = await storeRun(context, caller, withSubmitOptions(manifest as Workflow, request));
      objects.push({ kind: 'Workflow', namespace, name: run.metadata.name, outcome: 'created' });
    } else throw new HeadwayError('Invalid', `a ${each.kind} cannot be applied`);
  }
  return { objects, warnings: [] };
}
