// Plays a sample through the engine, and through the local runner's reading of a step.
import { planOf } from '@/controller/adapters/runners/local/plan';
import { formatFault, isError, templatesAmong, validateManifest } from '@/lib/language/validate';
import { hasEnded } from '@/lib/model/phases';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { Play } from '@/testing/engine/play';
import type { Sample } from './generate';
import { commandOf, manifestsOf, type Outcome, outcomeOf, refusal, resultOf } from './outcome';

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
    const [main = {}] = planOf(step).mains;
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
