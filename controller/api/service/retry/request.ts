import * as z from 'zod';
import type { RetryRequest } from '@/lib/model/retry';

const MAX_STEPS = 1000;
const VALUES = z.record(z.string(), z.string());
const STEP = z.string().min(1);

export const RETRY_REQUEST: z.ZodType<RetryRequest> = z.strictObject({
  currentTemplates: z.boolean().optional(),
  edit: z.string().optional(),
  inputs: z
    .array(z.strictObject({ step: STEP, values: VALUES }))
    .max(MAX_STEPS)
    .optional(),
  skip: z
    .array(z.strictObject({ step: STEP, outputs: VALUES.optional() }))
    .max(MAX_STEPS)
    .optional(),
  restart: z.array(STEP).max(MAX_STEPS).optional(),
  parameters: z.array(z.string()).optional(),
  restartSuccessful: z.boolean().optional(),
  nodeFieldSelector: z.string().optional(),
  expect: z.string().optional(),
  // The preview also takes the body of Argo's retry, which repeats these.
  name: z.string().optional(),
  namespace: z.string().optional(),
});
