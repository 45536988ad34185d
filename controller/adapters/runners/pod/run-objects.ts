// What a workflow has besides pods: its volume claims and its disruption budget.

import type { Step } from '@/controller/ports/runner';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { ObjectMeta } from '@/lib/model/objects';
import type { VolumeClaimTemplate } from '@/lib/model/pod';
import { type Run, specOf } from '@/lib/model/run';
import type { KubeClient } from '../../kubernetes/client';
import { DISRUPTION_BUDGET, VOLUME_CLAIM } from '../../kubernetes/pod-kinds';
import { claimNameOf } from './build/draft';
import { controllerReferenceOf } from './build/metadata';
import { Held } from './refusals';

/** It would keep a claim for as long as a finished pod that mounted it is kept. */
const CLAIM_PROTECTION = 'kubernetes.io/pvc-protection';

export async function createRunObjects(client: KubeClient, step: Step): Promise<void> {
  const { volumeClaimTemplates = [], podDisruptionBudget } = step.workflow;
  for (const template of volumeClaimTemplates) await createClaim(client, step, template);
  if (!podDisruptionBudget) return;
  const { name } = step.attempt.run;
  const spec = { selector: { matchLabels: { [LABEL.workflow]: name } }, ...podDisruptionBudget };
  await client.create(DISRUPTION_BUDGET, { metadata: owned(step, { name }), spec }).catch(unlessItExists);
}

export async function deleteRunObjects(client: KubeClient, run: Run): Promise<void> {
  const { volumeClaimTemplates = [], volumeClaimGC, podDisruptionBudget } = specOf(run);
  if (podDisruptionBudget) await client.delete(DISRUPTION_BUDGET, run.metadata);
  if (run.status.phase !== 'Succeeded' && volumeClaimGC?.strategy !== 'OnWorkflowCompletion') return;
  for (const { metadata } of volumeClaimTemplates) {
    const key = { namespace: run.metadata.namespace, name: claimNameOf(run.metadata.name, metadata.name) };
    const claim = await client.get(VOLUME_CLAIM, key);
    if (!claim || !isOwnedBy(claim.metadata, run.metadata.uid)) continue;
    await client.delete(VOLUME_CLAIM, key, { uid: claim.metadata.uid });
    const dying = await client.get(VOLUME_CLAIM, key);
    if (!dying?.metadata.finalizers?.includes(CLAIM_PROTECTION)) continue;
    const finalizers = dying.metadata.finalizers.filter((each) => each !== CLAIM_PROTECTION);
    await client.replace(VOLUME_CLAIM, { ...dying, metadata: { ...dying.metadata, finalizers } });
  }
}

async function createClaim(client: KubeClient, step: Step, template: VolumeClaimTemplate): Promise<void> {
  const { run } = step.attempt;
  const name = claimNameOf(run.name, template.metadata.name);
  const existing = await client.get(VOLUME_CLAIM, { namespace: run.namespace, name });
  if (!existing) {
    const metadata = owned(step, { ...template.metadata, name });
    await client.create(VOLUME_CLAIM, { metadata, spec: template.spec });
    return;
  }
  const isOurs = isOwnedBy(existing.metadata, run.uid);
  const isPredecessors = !isOurs && existing.metadata.labels?.[LABEL.workflow] === run.name;
  if (existing.metadata.deletionTimestamp || isPredecessors) {
    throw new Held('volume', `An earlier claim named ${name} has yet to go`);
  }
  if (!isOurs) throw new HeadwayError('Invalid', `a volume claim named ${name} exists, and is not this workflow's`);
}

function owned(step: Step, metadata: ObjectMeta): ObjectMeta {
  const { namespace, name } = step.attempt.run;
  const labels = { ...metadata.labels, [LABEL.workflow]: name };
  return { ...metadata, namespace, labels, ownerReferences: [controllerReferenceOf(step)] };
}

function isOwnedBy({ ownerReferences }: ObjectMeta, uid: string): boolean {
  return ownerReferences?.some((owner) => owner.uid === uid) ?? false;
}

export function unlessItExists(error: unknown): undefined {
  if (hasCode(error, 'AlreadyExists')) return undefined;
  throw error;
}
