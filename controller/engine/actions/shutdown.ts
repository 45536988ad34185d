import { HeadwayError } from '@/lib/model/errors';
import type { ShutdownStrategy } from '@/lib/model/manifest';
import { hasEnded } from '@/lib/model/phases';
import { patchHead, type Run, type RunPatch } from '@/lib/model/run';
import { set } from './suspension';

function shutDown(run: Run, shutdown: ShutdownStrategy): RunPatch {
  if (hasEnded(run.status.phase)) {
    const { name, namespace } = run.metadata;
    throw new HeadwayError(
      'Invalid',
      `cannot shutdown a completed workflow: workflow: "${name}", namespace: "${namespace}"`,
    );
  }
  const changesNothing = run.spec.shutdown === shutdown || run.spec.shutdown === 'Terminate';
  return patchHead(run, changesNothing ? {} : { spec: { ...run.spec, shutdown } });
}

/** Ends the run's steps, and skips its exit handlers. */
export function terminate(run: Run): RunPatch {
  return shutDown(run, 'Terminate');
}

/** Ends the run's steps, and runs its exit handlers. With a selector it only fails the matching suspend steps. */
export function stop(run: Run, options: { nodeFieldSelector?: string; message?: string }, nowMs: number): RunPatch {
  const { nodeFieldSelector, message } = options;
  return nodeFieldSelector ? set(run, { nodeFieldSelector, phase: 'Failed', message }, nowMs) : shutDown(run, 'Stop');
}
