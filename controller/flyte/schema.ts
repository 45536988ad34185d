import { z } from 'zod';
import type { KubeObject } from '@/lib/model/objects';

const SHORT_NAME = z.string().min(1).max(30);
const LONG_NAME = z.string().min(1).max(63);

/** The rules of Flyte's CRD. On a cluster the API server applies them; in local mode we do. */
const SPEC = z.strictObject({
  runName: SHORT_NAME,
  actionName: SHORT_NAME,
  project: LONG_NAME,
  domain: LONG_NAME,
  parentActionName: SHORT_NAME.optional(),
  actionType: z.enum(['task', 'condition']).optional(),
  taskType: z.string().max(63).optional(),
  shortName: z.string().max(63).optional(),
  cacheKey: z.string().max(256).optional(),
  group: z.string().max(256).optional(),
  taskTemplate: z.base64().optional(),
  conditionSpec: z.base64().optional(),
  inputUri: z.string().optional(),
  runOutputBase: z.string().optional(),
  envVars: z.record(z.string(), z.string()).optional(),
  interruptible: z.boolean().optional(),
});

/** One line for each field that the CRD would refuse. */
export function schemaFaults(manifest: KubeObject & { spec?: unknown }): string[] {
  const issues = SPEC.safeParse(manifest.spec).error?.issues ?? [];
  return issues.map(({ path, message }) => `${['spec', ...path].join('.')}: ${message}`);
}
