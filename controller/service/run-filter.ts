import { z } from 'zod';
import { RUN_PHASES } from '@/lib/model/phases';
import type { RunFilter } from '@/lib/model/run-query';
import { authorise } from './authorise';
import type { Caller, Context } from './context';

export const RUN_FILTER_SCHEMA = z.object({
  namespaces: z.array(z.string().min(1)).min(1).optional(),
  phases: z.array(z.enum(RUN_PHASES)).optional(),
  name: z.string().optional(),
  namePrefix: z.string().optional(),
  labelSelector: z.string().optional(),
  template: z.string().optional(),
  parameters: z.record(z.string(), z.string()).optional(),
  createdAfterMs: z.number().optional(),
  createdBeforeMs: z.number().optional(),
  text: z.string().optional(),
});

export async function authoriseListing(context: Context, caller: Caller, filter: RunFilter): Promise<void> {
  for (const namespace of filter.namespaces ?? ['']) {
    await authorise(context, caller, { verb: 'list', resource: 'workflows', namespace });
  }
}
