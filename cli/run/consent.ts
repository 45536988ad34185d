import type { Context } from '@/controller/api/service/context';
import { decideWithReferences } from '@/controller/reconcilers/workflow/references';
import { RUNTIME_EFFECTS } from '@/lib/api/runtimes';
import type { RuntimeStatus } from '@/lib/api/settings';
import { HeadwayError } from '@/lib/model/errors';
import { runsAnywhere } from '@/lib/model/labels';
import { hasEnded } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';

function noEngine({ problems }: RuntimeStatus): string {
  return problems.length > 0 ? problems.join('; ') : 'neither Podman nor Docker is installed';
}

function refusalOf(status: RuntimeStatus): string {
  const { runtime } = status;
  return `steps cannot run in their images (${noEngine(status)}); with --runtime ${runtime} they ${RUNTIME_EFFECTS[runtime]}`;
}

/** Judged from a first pass that is not stored, so that a refusal comes before any step, an `http` one included. */
async function needsImages({ store, clock, mode, config }: Context, run: Run): Promise<boolean> {
  const settings = { mode, workflowDefaults: config.workflowDefaults };
  const { after } = (await decideWithReferences({ store, clock, settings }, run, [], 0)).patch;
  if (hasEnded(after.status.phase) || runsAnywhere(after.metadata)) return false;
  const templates = [...(specOf(after).templates ?? []), ...Object.values(after.frozen.templates ?? {})];
  return templates.some(
    ({ container, script, containerSet, resource }) =>
      container ?? script ?? containerSet ?? /\bimage"?:/.test(resource?.manifest ?? ''),
  );
}

async function confirm(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline');
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await new Promise<string>((resolve) => {
    // Ctrl-C and Ctrl-D close it without an answer.
    prompt.once('close', () => resolve('')).question(question, resolve);
  });
  prompt.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Asks on a terminal if the run would have to wait for the user's choice. Without a yes, it rejects. */
export async function ensureConsent(context: Context, run: Run, dataDir?: string): Promise<void> {
  const { consent } = context;
  if (!consent) return;
  const { status } = consent;
  if (status.choice !== 'needed' || !(await needsImages(context, run))) {
    for (const problem of status.problems) console.error(`Note: ${problem}`);
    return;
  }
  const question = [
    `Steps cannot run in their images: ${noEngine(status)}.`,
    `They can ${RUNTIME_EFFECTS[status.runtime]}.`,
    dataDir ? `A yes is kept in ${dataDir}.` : `To answer for every run, set HEADWAY_RUNTIME=${status.runtime}.`,
    'Run them that way? [y/N] ',
  ].join('\n');
  if (process.stdin.isTTY && process.stderr.isTTY && (await confirm(question))) return consent.choose(status.runtime);
  throw new HeadwayError('Unsupported', refusalOf(status));
}
