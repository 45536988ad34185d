import * as z from 'zod';

/** Kubernetes' SecretKeySelector. Argo needs the Secret whatever `optional` says, and so do we. */
export const SECRET_KEY = z.strictObject({ name: z.string(), key: z.string(), optional: z.boolean().optional() });
