import * as z from 'zod';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import type { Fault } from '@/lib/language/fault';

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

const MANIFEST = z.looseObject({
  apiVersion: z.literal(TASK_ACTION.apiVersion),
  metadata: z.looseObject({}),
  spec: SPEC,
});

/** What the CRD would refuse. All else that is wrong with an action makes it fail once it is stored, as in Flyte. */
export function schemaFaults(manifest: unknown): Fault[] {
  const issues = MANIFEST.safeParse(manifest).error?.issues ?? [];
  return issues.map(({ path, message }) => ({ severity: 'error', path: path.map(String), message }));
}
