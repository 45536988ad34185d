import { authorise } from './authorise';
import type { Context } from './context';

/** Workflows' own metrics may tell of any run, so this takes the right to list them all. */
export async function readMetrics(context: Context): Promise<string> {
  await authorise(context, { verb: 'list', resource: 'workflows', namespace: context.config.namespace ?? '' });
  return context.metrics.text();
}
