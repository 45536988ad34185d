// Artifact GC is left to Jobs: the cluster retries them and clears them away, and a suspended one is a lasting record
// of what must go when its workflow does.

import type { RunId, Step } from '@/controller/ports/runner';
import { type Artifact, type ArtifactRepository, collectionStrategyOf } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import { keptRepositoryOf } from '@/lib/model/artifact-repository-ref';
import { hasCode } from '@/lib/model/errors';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { ObjectKey, ObjectMeta } from '@/lib/model/objects';
import { type Run, specOf } from '@/lib/model/run';
import { withWholeLocation } from '../../artifacts/locations';
import { COLLECTION_JOB } from '../../kubernetes/pod-kinds';
import { repositoryOf } from './artifacts';
import { collectionJob } from './build/collection-job';
import type { PodContext } from './context';
import type { HelperUser } from './helper-user';
import { instanceSelector, POD_LABEL, runOf } from './identity';
import { unlessItExists } from './run-objects';

const ON_COMPLETION = 'OnWorkflowCompletion';
const ON_DELETION = 'OnWorkflowDeletion';
const ARTIFACTS_PER_JOB = 500;

type JobMeta = ObjectMeta & ObjectKey;

interface Garbage {
  readonly workflow: WorkflowSpec;
  readonly epoch: number;
  readonly artifacts: Artifact[];
}

export class ArtifactJobs {
  /** By run uid, the Jobs that wait for its deletion. */
  private readonly suspended = new Map<string, Map<string, JobMeta>>();
  /** By run uid, what the steps that this process started may have left, in case the run is deleted before it ends. */
  private readonly underWay = new Map<string, Garbage>();

  constructor(
    private readonly context: PodContext,
    private readonly helperUser: HelperUser,
  ) {}

  async start(): Promise<void> {
    const { client, namespace, config, log } = this.context;
    const labelSelector = `${instanceSelector(config.instanceID)},${POD_LABEL.runUid}`;
    try {
      const { items } = await client.list(COLLECTION_JOB, { namespace, labelSelector });
      for (const { metadata, spec } of items) if (spec.suspend) this.noteSuspended(metadata);
    } catch (error) {
      if (!hasCode(error, 'Forbidden')) throw error;
      log.warn({ error: error.message }, 'without the right to Jobs, artifactGC cannot be carried out');
    }
  }

  awaitedRuns(): RunId[] {
    return [...this.suspended.values()].flatMap(([first]) => (first && runOf(first[1])) ?? []);
  }

  noteOutputs({ attempt: { run, epoch }, workflow }: Step, outputs: readonly Artifact[]): void {
    const artifacts = outputs.filter((each) => isCollected(each, workflow, [ON_COMPLETION, ON_DELETION]));
    if (artifacts.length === 0) return;
    const garbage = this.underWay.get(run.uid) ?? { workflow, epoch, artifacts: [] };
    garbage.artifacts.push(...artifacts);
    this.underWay.set(run.uid, garbage);
  }

  /** The suspended Jobs are made last, so that one of this epoch shows that there is nothing more to do. */
  async finish(run: Run): Promise<void> {
    const { metadata: id, status } = run;
    const workflow = specOf(run);
    const isRecorded = [...(this.suspended.get(id.uid)?.values() ?? [])].some(
      ({ labels }) => labels?.[POD_LABEL.epoch] === String(status.epoch),
    );
    const outputs = isRecorded ? [] : collectedOutputsOf(run);
    const repository =
      outputs.length > 0 ? (keptRepositoryOf(status) ?? (await repositoryOf(this.context, id, workflow))) : {};
    for (const strategy of [ON_COMPLETION, ON_DELETION]) {
      const artifacts = located(outputs, repository).filter((each) => isCollected(each, workflow, [strategy]));
      await this.createJobs(id, { workflow, epoch: status.epoch, artifacts }, strategy === ON_DELETION);
    }
    this.underWay.delete(id.uid);
  }

  async forget(run: RunId): Promise<void> {
    const garbage = this.underWay.get(run.uid);
    if (garbage) await this.createJobs(run, garbage, false);
    this.underWay.delete(run.uid);
    for (const job of this.suspended.get(run.uid)?.values() ?? []) {
      await this.context.client.patch(COLLECTION_JOB, job, { spec: { suspend: false } }).catch((error: unknown) => {
        if (!hasCode(error, 'NotFound')) throw error;
      });
    }
    this.suspended.delete(run.uid);
  }

  private async createJobs(run: RunId, { workflow, epoch, artifacts }: Garbage, suspend: boolean): Promise<void> {
    const { client, config } = this.context;
    for (const batch of batchesOf(artifacts)) {
      const settings = { ...workflow.artifactGC, ...batch[0]?.artifactGC };
      const { imagePullSecrets } = workflow;
      const job = collectionJob({ run, epoch, artifacts: batch, settings, imagePullSecrets, suspend }, config);
      const { metadata, spec } = job.spec.template;
      // A Job waits for a quota or a service account by itself, so nothing that holds a pod up is waited for here.
      const settled = await this.helperUser
        .settle({ metadata: { ...metadata, namespace: run.namespace, name: job.metadata.name }, spec })
        .catch(() => spec);
      const template = { metadata, spec: settled };
      await client.create(COLLECTION_JOB, { ...job, spec: { ...job.spec, template } }).catch(unlessItExists);
      if (suspend) this.noteSuspended(job.metadata);
    }
  }

  private noteSuspended(job: JobMeta): void {
    const uid = runOf(job)?.uid ?? '';
    this.suspended.set(uid, (this.suspended.get(uid) ?? new Map<string, JobMeta>()).set(job.name, job));
  }
}

function isCollected(artifact: Artifact, workflow: WorkflowSpec, strategies: readonly string[]): boolean {
  return (
    storeOf(artifact)?.fields.bucket !== undefined &&
    strategies.includes(collectionStrategyOf(artifact, workflow) ?? '')
  );
}

function collectedOutputsOf(run: Run): Artifact[] {
  return [...run.nodes.all()]
    .flatMap(({ type, outputs, memo, reusedFrom }) =>
      type === 'Pod' && !memo?.hit && !reusedFrom ? (outputs?.artifacts ?? []) : [],
    )
    .filter((artifact) => isCollected(artifact, specOf(run), [ON_COMPLETION, ON_DELETION]));
}

function located(artifacts: readonly Artifact[], repository: ArtifactRepository): Artifact[] {
  return artifacts.map((artifact) => withWholeLocation(artifact, repository));
}

/** The artifacts of one Job share their settings. */
function batchesOf(artifacts: readonly Artifact[]): Artifact[][] {
  const open = new Map<string, Artifact[]>();
  const batches: Artifact[][] = [];
  for (const artifact of artifacts) {
    const key = JSON.stringify({ ...artifact.artifactGC, strategy: undefined });
    const batch = open.get(key) ?? [];
    if (batch.push(artifact) === 1) batches.push(batch);
    if (batch.length < ARTIFACTS_PER_JOB) open.set(key, batch);
    else open.delete(key);
  }
  return batches;
}
