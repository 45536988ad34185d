// Apart from what uses it, so that `headway run` need not load zod.
import * as z from 'zod';
import type { OwnerReference } from '@/lib/model/objects';

/** Argo's SubmitOpts. */
export const SUBMIT_OPTIONS = z.object({
  name: z.string().optional(),
  generateName: z.string().optional(),
  entryPoint: z.string().optional(),
  parameters: z.array(z.string()).optional(),
  artifacts: z.array(z.string()).max(0, 'uploaded artifacts are not supported').optional(),
  serviceAccount: z.string().optional(),
  podPriorityClassName: z.string().optional(),
  priority: z.int().optional(),
  labels: z.string().optional(),
  annotations: z.string().optional(),
  ownerReference: z.custom<OwnerReference>().optional(),
  dryRun: z.boolean().optional(),
  serverDryRun: z.boolean().optional(),
});

export type SubmitOptions = z.infer<typeof SUBMIT_OPTIONS>;
