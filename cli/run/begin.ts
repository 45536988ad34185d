// From the files to a stored run: a new one, or the last one continued.
import { storeRun } from '@/controller/api/service/admission/create-run';
import type { Context } from '@/controller/api/service/context';
import { HeadwayError } from '@/lib/model/errors';
import type { Workflow } from '@/lib/model/manifest';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { Input } from '../input';
import { painter } from '../terminal';
import { admitInputs } from './admit-inputs';
import { ensureConsent } from './consent';
import { givenParameters, lastRunOf, prepareResume, withGivenParameters } from './resume';
import { identityOf, subjectOf } from './subject';

interface BeginOptions {
  readonly namespace: string;
  readonly parameter?: readonly string[];
  readonly dataDir?: string;
}

async function workflowOf(
  context: Context,
  inputs: readonly Input[],
  namespace: string,
  parameters: string[],
): Promise<Workflow> {
  const workflow = await admitInputs(context, inputs, { namespace, parameters });
  return { ...workflow, metadata: withGivenParameters(workflow.metadata, parameters) };
}

export async function beginNew(context: Context, inputs: readonly Input[], options: BeginOptions): Promise<Run> {
  const { namespace, parameter = [], dataDir } = options;
  const run = await storeRun(context, await workflowOf(context, inputs, namespace, [...parameter]));
  await ensureConsent(context, run, dataDir).catch(async (error: unknown) => {
    await context.store.runs.delete(run.metadata);
    throw error;
  });
  return run;
}

/** A run that has succeeded is given as it is, if nothing has changed. */
export async function beginAgain(
  context: Context,
  inputs: readonly Input[],
  options: BeginOptions,
  stream: NodeJS.WriteStream,
): Promise<Run> {
  const { namespace, parameter = [], dataDir } = options;
  const subject = subjectOf(inputs);
  const last = subject && (await lastRunOf(context.store.runs, identityOf(subject, namespace)));
  const workflow = await workflowOf(context, inputs, namespace, [
    ...(last ? givenParameters(last, inputs) : []),
    ...parameter,
  ]);
  if (!last)
    throw new HeadwayError(
      'NotFound',
      `${dataDir ?? 'the kept folder'} has no earlier run of this workflow; run it without --resume`,
    );
  const { name } = last.metadata;
  if (!hasEnded(last.status.phase)) {
    stream.write(`${name} had not ended, so it goes on with the templates that it has.\n`);
    await ensureConsent(context, last, dataDir);
    return last;
  }
  const prepared = await prepareResume(context, last, workflow);
  if (!prepared) {
    stream.write(`${name} has succeeded, and nothing that it ran has changed.\n`);
    return last;
  }
  await ensureConsent(context, prepared.patch.after, dataDir);
  const { planLines } = await import('../plan');
  stream.write(`${[`Continuing ${name}`, ...planLines(prepared.preview, painter(stream))].join('\n')}\n\n`);
  return context.store.runs.write(prepared.patch);
}
