// Encodes runs as Workflow objects. Shared by the cluster-mode codec and the attach-mode one.

import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { fromArgoHead, fromArgoWorkflow } from '@/lib/model/from-argo';
import { heldLocks } from '@/lib/model/from-argo/claims';
import { readStatus } from '@/lib/model/from-argo/wire';
import { messageOf } from '@/lib/model/json';
import { parseJson } from '@/lib/model/json-text';
import type { RunNode } from '@/lib/model/node';
import { TOP } from '@/lib/model/node';
import type { Stored } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { NODES_UNAVAILABLE, nodesProblem, type Run, type RunPatch } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import type { ArgoDatabase } from '../../argo-database';
import { asStored, type KubeClient, METADATA_ONLY, pathOf } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { checkVersion, notFound } from '../rules';
import { keepingState, withoutState } from './annotation';
import { reuseIfEqual } from './changes';
import { withNodesUnpacked } from './packing';

export const OFFLOADED_BY_HEADWAY = 'headway';

export type OffloadedNodes = Pick<ArgoDatabase, 'offloadedNodes'>;

const FOR_NOW = 'cannot be read for now';

/** A run, and the codec's state for it. */
export interface DecodedRun<CodecState> {
  readonly run: Run;
  readonly codecState: CodecState;
}

export interface RunCodec<CodecState> {
  /** Accepts malformed objects. Rejects only on a transient error, or with Conflict if the object is stale. */
  read(workflow: Stored<ArgoWorkflow>, earlier?: DecodedRun<CodecState>): Promise<DecodedRun<CodecState>>;
  /** The draft's uid, version and creation time are empty. */
  create(draft: Run): Promise<DecodedRun<CodecState>>;
  /** Until this time the controller batches the run's changes instead of writing them. */
  throttledUntilMs(codecState: CodecState): number;
  write(patch: RunPatch, codecState: CodecState): Promise<DecodedRun<CodecState>>;
  retiredNodes(reading: DecodedRun<CodecState>): Promise<RunNode[]>;
}

/** Decodes a run from what Argo stores. */
export async function readArgoStatus(stored: Stored<ArgoWorkflow>, argo: OffloadedNodes | undefined): Promise<Run> {
  const workflow = { ...stored, metadata: withoutState(stored.metadata) };
  const offloaded = workflow.status?.offloadNodeStatusVersion;
  if (offloaded === OFFLOADED_BY_HEADWAY) return withoutNodes(workflow, 'are in WorkflowChunks that cannot be read');
  if (offloaded && !argo)
    return withoutNodes(workflow, "were offloaded to Argo's database, and the config has no persistence that names it");
  try {
    return fromArgoWorkflow(await withNodesInline(workflow, argo));
  } catch (error) {
    return withoutNodes(workflow, `${hasCode(error, 'Unavailable') ? FOR_NOW : 'cannot be read'}: ${messageOf(error)}`);
  }
}

/** With its nodes in `status.nodes`, whether they were compressed or Argo had offloaded them. */
export async function withNodesInline(
  workflow: Stored<ArgoWorkflow>,
  argo: OffloadedNodes | undefined,
): Promise<Stored<ArgoWorkflow>> {
  const { offloadNodeStatusVersion: version, ...status } = workflow.status ?? {};
  if (!version) return withNodesUnpacked(workflow);
  const text = await argo?.offloadedNodes(workflow.metadata.uid, version);
  if (text === undefined) {
    const message = `they were offloaded to Argo's database, which has no version ${version} of them; check persistence.clusterName and tableName`;
    throw new HeadwayError('NotFound', message);
  }
  return { ...workflow, status: { ...status, nodes: parseJson(text) } };
}

/** Its nodes can be read once Argo's database is back. */
export function awaitsDatabase(run: Run): boolean {
  return nodesProblem(run)?.includes(FOR_NOW) ?? false;
}

function withoutNodes(workflow: Stored<ArgoWorkflow>, why: string): Run {
  const head = fromArgoHead(workflow);
  const condition = { type: NODES_UNAVAILABLE, status: 'True', message: `This run's steps ${why}.` } as const;
  const conditions = [...(head.status.conditions ?? []), condition];
  // The run stands in for its steps as the holder of their locks. A database has rows of its own for that.
  const own = head.status.claim;
  const ofSteps = [...heldLocks(head.metadata.name, readStatus(workflow.status))]
    .flatMap(([id, locks]) => (id === TOP || hasEnded(head.status.phase) ? [] : locks))
    .filter(({ kind }) => kind !== 'database');
  const sinceMs = head.status.startedMs ?? 0;
  const claim = ofSteps.length > 0 ? { locks: [...(own?.locks ?? []), ...ofSteps], held: true, sinceMs } : own;
  return { ...head, status: { ...head.status, conditions, claim }, nodes: NodeTree.empty };
}

/** To write the status of such a run would lose its nodes, and start its steps again. */
export function checkNodesKnown(run: Run): void {
  const problem = nodesProblem(run);
  if (problem) throw new HeadwayError('Unsupported', problem);
}

export function leavesStatusUnchanged({ before, after, changedIds, retired }: RunPatch): boolean {
  return before.status === after.status && before.frozen === after.frozen && changedIds.length + retired.length === 0;
}

/** The stored object with the patch's spec and metadata, and its status exactly as it is. */
export async function withPatchedHead(client: KubeClient, { before, after }: RunPatch): Promise<Stored<ArgoWorkflow>> {
  const stored = await client.get(WORKFLOW, before.metadata);
  if (!stored) throw notFound(WORKFLOW, before.metadata);
  checkVersion(WORKFLOW, stored.metadata, before.metadata);
  return { ...stored, metadata: keepingState(after.metadata, stored.metadata), spec: after.spec };
}

/** The object as the API server stored it. Admission webhooks may have changed its spec and metadata. */
export type Accepted = Pick<Stored<ArgoWorkflow>, 'metadata'> & Partial<ArgoWorkflow>;

/** Creates the object, or replaces it if it has a version. With `metadataOnly`, a large status is not sent back. */
export async function send(client: KubeClient, workflow: ArgoWorkflow, metadataOnly = false): Promise<Accepted> {
  const { namespace, name, uid, resourceVersion, creationTimestamp } = workflow.metadata;
  const metadata = {
    ...workflow.metadata,
    uid: uid || undefined,
    creationTimestamp: creationTimestamp || undefined,
    // This stops the API server's tracking of field owners, which is a good part of the cost of a large write.
    managedFields: resourceVersion ? [{}] : undefined,
  };
  const answer = await client.request<ArgoWorkflow>({
    method: resourceVersion ? 'PUT' : 'POST',
    path: pathOf(WORKFLOW, resourceVersion ? { namespace, name } : { namespace }),
    body: { ...workflow, apiVersion: WORKFLOW.apiVersion, kind: WORKFLOW.kind, metadata },
    headers: metadataOnly ? { Accept: METADATA_ONLY } : undefined,
  });
  return asStored(WORKFLOW, answer);
}

export function asAccepted(run: Run, { metadata, spec = run.spec }: Accepted): Run {
  return { ...run, metadata: withoutState(metadata), spec: reuseIfEqual(run.spec, spec) };
}
