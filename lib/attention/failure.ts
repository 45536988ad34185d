import { LABEL } from '../model/labels';
import { isFailure } from '../model/phases';
import { type Run, specOf } from '../model/run';
import type { RunSummary } from '../model/summary';
import { parameterText } from '../model/template';
import { plainMessage } from '../views/messages';
import { clipMiddle } from '../views/names';
import { type Concern, sentence } from './concern';

const MAX_CAUSE_LENGTH = 1000;

/** Nothing for a run that was stopped or terminated, since somebody meant that. */
export function failureOf(run: RunSummary): Concern | undefined {
  const { namespace, name, uid, phase, failure, message, stuck, finishedMs = run.createdMs } = run;
  if (!isFailure(phase) || run.shutdown) return undefined;
  const cause = plainMessage(failure?.message ?? message ?? `It ended as ${phase}`);
  return {
    namespace,
    name,
    uid,
    nodeId: failure?.nodeId,
    step: failure?.displayName,
    kind: 'failed',
    // A run that is retried can fail again.
    key: `failed/${uid}/${finishedMs}`,
    sinceMs: finishedMs,
    cause: sentence(clipMiddle(cause, MAX_CAUSE_LENGTH)),
    evidence: stuck ? [{ text: stuck.cause }] : [],
    wayOut: stuck?.wayOut ?? 'Mend the cause, and retry the run. What succeeded is kept.',
    remedy: { action: stuck ? 'open' : 'retry' },
  };
}

/** The same for the runs of one schedule, template or name that have the same parameters. */
export function workOf(run: Run): string {
  const { namespace, name, generateName = `${name}-`, labels = {} } = run.metadata;
  const { entrypoint, arguments: given } = specOf(run);
  const origin = labels[LABEL.cronWorkflow] ?? run.spec.workflowTemplateRef?.name ?? generateName;
  const values = (given?.parameters ?? []).map((each) => `${each.name}=${parameterText(each.value ?? '')}`);
  return JSON.stringify([namespace, origin, entrypoint, values.sort()]);
}
