import * as z from 'zod';
import type { DraftFault, DraftObject, DraftReview } from '@/lib/api/draft';
import { type Fault, formatPath, isError, templatesAmong } from '@/lib/language/validate';
import { hasCode } from '@/lib/model/errors';
import type { CronWorkflow, Workflow, WorkflowSpec } from '@/lib/model/manifest';
import type { KubeObject } from '@/lib/model/objects';
import { inspectFiles, isWorkflow } from './admission/admit-file';
import { readFiles } from './admission/large-yaml';
import { putObject } from './admission/put-object';
import { authorise } from './authorise';
import { blueprintOf } from './blueprint';
import type { Context } from './context';
import { parseRequest } from './request';

const DRAFT_SCHEMA = z.object({ text: z.string(), namespace: z.string() });

/** A dry run of `applyManifests`, for the editor. A missing right is reported as a fault. */
export async function checkDraft(context: Context, request: unknown): Promise<DraftReview> {
  const { text, namespace } = parseRequest(DRAFT_SCHEMA, request);
  try {
    const [file] = await inspectFiles(context, { files: await readFiles([{ text }]), namespace, draft: true });
    const { manifests = [], faults = [] } = file ?? {};
    if (faults.some(isError)) return { faults: faults.map(draftFault), objects: [] };
    if (manifests.length === 0) return errorReview('there is no manifest here');
    const objects = await Promise.all(manifests.map((manifest) => dryRunObject(context, manifest)));
    const drawn = manifests.findLast(isWorkflow) ?? manifests.findLast(workflowSpecOf);
    const spec = drawn && workflowSpecOf(drawn);
    const blueprint =
      spec && (await blueprintOf(context, drawn.metadata.namespace ?? namespace, spec, templatesAmong(manifests)));
    return { faults: faults.map(draftFault), objects, blueprint };
  } catch (error) {
    if (hasCode(error, 'Forbidden', 'Invalid', 'TooLarge')) return errorReview(error.message);
    throw error;
  }
}

function errorReview(message: string): DraftReview {
  return { faults: [{ severity: 'error', message }], objects: [] };
}

function draftFault({ severity, message, path, position }: Fault): DraftFault {
  return { severity, message, field: formatPath(path), ...position };
}

async function dryRunObject(context: Context, manifest: KubeObject): Promise<DraftObject> {
  const {
    kind = '',
    metadata: { name, namespace = '' },
  } = manifest;
  if (isWorkflow(manifest)) {
    await authorise(context, { verb: 'create', resource: 'workflows', namespace });
    return { kind, name, namespace, replaces: false };
  }
  const { outcome } = await putObject(context, manifest, { dryRun: true });
  return { kind, name, namespace, replaces: outcome === 'configured' };
}

function workflowSpecOf(manifest: KubeObject): WorkflowSpec | undefined {
  if (manifest.kind === 'CronWorkflow') return (manifest as CronWorkflow).spec.workflowSpec;
  return /Workflow(Template)?$/.test(manifest.kind ?? '') ? (manifest as Workflow).spec : undefined;
}
