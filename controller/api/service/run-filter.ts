import * as z from 'zod';
import { RUN_PHASES } from '@/lib/model/phases';
import type { RunFilter } from '@/lib/model/run-query';
import type { Right } from '../auth/access';
import { allows, authorise } from './authorise';
import type { Context } from './context';

const MAX_VALUES = 200;

export const RUN_FILTER_SCHEMA = z.object({
  namespaces: z.array(z.string().min(1)).min(1).optional(),
  phases: z.array(z.enum(RUN_PHASES)).optional(),
  name: z.string().optional(),
  namePrefix: z.string().optional(),
  labelSelector: z.string().optional(),
  uids: z.array(z.string()).max(MAX_VALUES).optional(),
  templates: z.array(z.string()).max(MAX_VALUES).optional(),
  parameters: z.record(z.string(), z.string()).optional(),
  createdAfterMs: z.number().optional(),
  createdBeforeMs: z.number().optional(),
  activeAfterMs: z.number().optional(),
  finishedBeforeMs: z.number().optional(),
  duration: z.object({ overMs: z.number().optional(), underMs: z.number().optional(), nowMs: z.number() }).optional(),
  text: z.string().optional(),
});

/** A caller who names no namespace, and may not list them all, gets the server's own and their service account's. */
export async function authorisedFilter<Filter extends RunFilter>(context: Context, filter: Filter): Promise<Filter> {
  const rightIn = (namespace: string): Right => ({ verb: 'list', resource: 'workflows', namespace });
  if (!filter.namespaces && !(await allows(context, rightIn('')))) {
    const namespaces: string[] = [];
    for (const namespace of new Set([
      context.config.namespace,
      context.caller.serviceAccount?.namespace,
      /^system:serviceaccount:([^:]+):/.exec(context.caller.name)?.[1],
    ])) {
      if (namespace && (await allows(context, rightIn(namespace)))) namespaces.push(namespace);
    }
    if (namespaces.length > 0) return { ...filter, namespaces };
  }
  for (const namespace of filter.namespaces ?? ['']) await authorise(context, rightIn(namespace));
  return filter;
}
