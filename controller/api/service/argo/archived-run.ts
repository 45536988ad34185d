import { HeadwayError } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import type { Run } from '@/lib/model/run';
import type { Context } from '../context';

export function asArchived(run: Run): Run {
  const labels = { ...run.metadata.labels, [LABEL.archivingStatus]: 'Persisted' };
  return { ...run, metadata: { ...run.metadata, labels, deletionTimestamp: undefined } };
}

/** A uid has no namespace to authorise first, so a run that the caller may not read is reported as not found. */
export async function archivedRun({ allRuns, access, caller }: Context, uid: string): Promise<Run> {
  const run = await allRuns.history.get(uid);
  const { namespace = '', name } = run?.metadata ?? {};
  if (run && (await access.allows(caller, { verb: 'get', resource: 'workflows', namespace, name })))
    return asArchived(run);
  throw new HeadwayError('NotFound', `there is no archived workflow with the uid "${uid}"`);
}
