// Whether the result that a step gave is the one that it would give now, and if not, why.

import { quoted } from '@/lib/language/errors';
import { collectionStrategyOf } from '@/lib/model/artifact';
import { wasSkippedByHand } from '@/lib/model/intervention';
import { sameData } from '@/lib/model/json';
import { isStep, type RunNode } from '@/lib/model/node';
import { type Run, specOf } from '@/lib/model/run';
import type { Arguments, Template } from '@/lib/model/template';
import { digestOf, stepDigest } from '../../digest';
import { mountedVolumeNames, renderStep } from '../../nodes/render-step';
import { isResultRead } from '../../nodes/result-readers';
import type { Pass } from '../../pass';
import { fillFor } from '../../scope';
import { templateFor } from '../../templates';

export const TEMPLATE_CHANGED = 'its template has changed';

/** A node, and a pass over the run that it is in. */
export interface Placed {
  readonly pass: Pass;
  readonly node: RunNode;
}

export function digestFor({ pass, node }: Placed): string {
  if (isStep(node)) return stepDigest(renderStep(pass, node));
  const { suspend, outputs } = templateFor(pass.run, node).template;
  return digestOf([fillFor(pass, node, { suspend, outputs }), node.inputs]);
}

/** A step of Argo's or of an earlier release has none stored. Its values are known unless a retry has changed them. */
function pastDigest({ pass, node }: Placed): string | undefined {
  const isKnown = node.epoch === pass.status.epoch || !isStep(node);
  return node.digest ?? (isKnown ? digestFor({ pass, node }) : undefined);
}

function changedInput(before: Arguments = {}, after: Arguments = {}): string | undefined {
  const [was, is] = [before, after].map(({ parameters = [], artifacts = [] }) => [...parameters, ...artifacts]);
  return is?.find((input) => !was?.some((each) => sameData(each, input)))?.name;
}

export function changeOf(old: Placed, now: Placed): string | undefined {
  const past = pastDigest(old);
  if (past === undefined) return 'what it ran is not on record';
  if (past === digestFor(now)) return undefined;
  const [before, after] = [old, now].map(({ pass, node }) => templateFor(pass.run, node).template);
  if (!sameData(before, after)) return TEMPLATE_CHANGED;
  const input = changedInput(old.node.inputs, now.node.inputs);
  return input
    ? `its input ${quoted(input)} has changed`
    : 'a parameter or a setting of the workflow that it uses has changed';
}

function hasLostClaim(run: Run, template: Template): boolean {
  const { volumeClaimTemplates = [], volumeClaimGC } = specOf(run);
  const mounted = mountedVolumeNames(template);
  const areDeleted = run.status.phase === 'Succeeded' || volumeClaimGC?.strategy === 'OnWorkflowCompletion';
  return areDeleted && volumeClaimTemplates.some(({ metadata }) => mounted.has(metadata?.name ?? ''));
}

/** What later steps may need of it is gone, or was never kept. */
export function lossOf(old: Placed, now: Placed): string | undefined {
  if (old.node.type !== 'Pod' || wasSkippedByHand(old.node)) return undefined;
  const { run } = old.pass;
  const { template } = templateFor(run, old.node);
  if (hasLostClaim(run, template)) return 'its volume was deleted when the run ended';
  const isCollected = template.outputs?.artifacts?.some(
    (artifact) => collectionStrategyOf(artifact, specOf(run)) === 'OnWorkflowCompletion',
  );
  if (isCollected) return 'its artifacts were deleted when the run ended';
  const readsResult = ({ pass, node }: Placed): boolean =>
    isResultRead(pass.run, node, templateFor(pass.run, node).template);
  const lacksResult = old.node.outputs?.result === undefined && readsResult(now) && !readsResult(old);
  return lacksResult ? 'its result is now read, and was not kept' : undefined;
}
