import { authorise } from './authorise';
import type { Caller, Context } from './context';

/** Workflows' own metrics may tell of any run, so this takes the right to list them all. */
export async function readMetrics(context: Context, caller: Caller): Promise<string> {
  await authorise(context, caller, { verb: 'list', resource: 'workflows', namespace: context.config.namespace ?? '' });
  return context.metrics.text();
}
