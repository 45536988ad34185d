import * as z from 'zod';

/** Argo's clients write what is not set as an empty value. */
const optional = <T>(schema: z.ZodType<T>): z.ZodType<T | undefined> =>
  z.preprocess((value) => (value === '' || value === null ? undefined : value), schema.optional());

export const ACTION_REQUEST = z.object({
  /** Ours: the action is refused if the name now belongs to another run. */
  uid: optional(z.string()),
  nodeFieldSelector: optional(z.string()),
  message: optional(z.string()),
  phase: optional(z.string()),
  outputParameters: optional(z.string()),
  restartSuccessful: optional(z.boolean()),
  memoized: optional(z.boolean()),
  parameters: optional(z.array(z.string())),
});

export type ActionRequest = z.infer<typeof ACTION_REQUEST>;
