// Plays a sample through the engine, and through the local runner's reading of a step.

import { planOf } from '@/controller/adapters/runners/local/plan';
import type { Step } from '@/controller/ports/runner';
import { formatFault, isError, templatesAmong, validateManifest } from '@/lib/language/validate';
import { hasEnded } from '@/lib/model/phases';
import type { Container } from '@/lib/model/pod';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { Play } from '@/testing/engine/play';
import type { Sample } from './generate';
import { commandOf, manifestsOf, type Outcome, outcomeOf, refusal, resultOf } from './outcome';

/** Nothing if a value has broken the syntax of a patch. */
function mainOf(step: Step): Container | undefined {
  try {
    return planOf(step).mains[0];
  } catch {
    return undefined;
  }
}

export function runOnHeadway(sample: Sample): Outcome {
  const { workflow, library } = manifestsOf(sample);
  const fault = validateManifest(workflow, { templates: templatesAmong([library]), submitting: true }).find(isError);
  if (fault) return refusal(formatFault(fault));
  const commands = new Map<string, string>();
  const text = [library ?? [], workflow]
    .flat()
    .map((each) => `---\n${JSON.stringify(each)}\n`)
    .join('');
  const play = new Play(text, { mode: 'local' }, workflow.metadata.name).drain((step) => {
    const main = mainOf(step);
    if (!main) return { phase: 'Error', message: 'podSpecPatch cannot be applied' };
    commands.set(step.nodeName, commandOf(main));
    const { parameters, ...outputs } = resultOf(step.nodeName, main, step.template, step.captureResult);
    const written = parameters?.filter(({ value }) => value !== undefined);
    return { phase: outputs.exitCode === '0' ? 'Succeeded' : 'Failed', outputs: { ...outputs, parameters: written } };
  });
  return outcomeOf(
    { ...toArgoWorkflow(play.run), metadata: play.run.metadata },
    commands,
    hasEnded(play.run.status.phase) ? undefined : 'Stuck',
  );
}
