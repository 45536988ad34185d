import { generatedName } from '@/controller/base/generated-name';
import { inSlices } from '@/controller/base/slices';
import { resubmitPrefix, resubmitting } from '@/controller/engine/actions';
import type { Run } from '@/lib/model/run';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { retryingConflicts } from '../objects';
import { audit, createdBy } from '../provenance';
import { retryLimits } from '../runs';
import { admit } from './admit';

/** The name is made here, not by the store, because the ids of the nodes that are kept come from it. */
export async function resubmitRun(
  context: Context,
  run: Run,
  { parameters, memoized }: { parameters?: string[]; memoized?: boolean },
): Promise<Run> {
  await authorise(context, { verb: 'create', resource: 'workflows', namespace: run.metadata.namespace });
  const created = await retryingConflicts(async () => {
    const name = generatedName(resubmitPrefix(run));
    const copy = await inSlices(
      resubmitting(run, { parameters, memoized, name, ...retryLimits(context) }, context.clock.now()),
    );
    const metadata = createdBy(context, copy.metadata);
    await admit(context, { kind: 'Workflow', metadata, spec: copy.spec });
    return context.store.runs.create({ ...copy, metadata });
  });
  audit(context, 'Resubmit', 'Workflow', created.metadata);
  return created;
}
