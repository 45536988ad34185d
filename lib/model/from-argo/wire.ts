// Anybody may write a Workflow's status, and the minimal CRDs check none of it. A malformed field counts as missing.
import * as z from 'zod';
import type { ArgoNode, ArgoStatus } from '../argo-status';
import { isRecord } from '../json';
import type { WorkflowSpec } from '../manifest';
import { NODE_TYPE_NAMES } from '../node';
import { RUN_PHASES } from '../phases';
import type { Outputs, Template } from '../template';

function lenient<T>(schema: z.ZodType<T>): z.ZodType<T | undefined, unknown> {
  return schema.optional().catch(undefined);
}

const text = lenient(z.string());
const flag = lenient(z.boolean());
const texts = lenient(z.array(z.string()));
const durations = lenient(z.record(z.string(), z.number()));

function isNamedList(value: unknown): boolean {
  return value === undefined || (Array.isArray(value) && value.every((each) => typeof each?.name === 'string'));
}

const values = lenient(
  z.custom<Outputs>((value) => isRecord(value) && isNamedList(value.parameters) && isNamedList(value.artifacts)),
);

const NODE = z.object({
  name: z.string().min(1),
  displayName: text,
  type: z.enum(NODE_TYPE_NAMES),
  phase: lenient(z.enum([...RUN_PHASES, 'Skipped', 'Omitted'])),
  message: text,
  templateName: text,
  templateRef: lenient(z.object({ name: z.string(), template: z.string(), clusterScope: flag })),
  templateScope: text,
  boundaryID: text,
  startedAt: text,
  finishedAt: text,
  progress: text,
  resourcesDuration: durations,
  inputs: values,
  outputs: values,
  children: texts,
  daemoned: flag,
  podIP: text,
  hostNodeName: text,
  memoizationStatus: lenient(z.object({ hit: z.boolean().catch(false), key: z.string(), cacheName: z.string() })),
  synchronizationStatus: lenient(z.object({ waiting: text })),
  taskResultSynced: flag,
});

const semaphores = lenient(z.array(z.object({ semaphore: text, holders: texts })));
const mutexes = lenient(z.array(z.object({ mutex: text, holder: text })));

const STATUS = z.object({
  phase: lenient(z.enum(RUN_PHASES)),
  message: text,
  startedAt: text,
  finishedAt: text,
  compressedNodes: text,
  offloadNodeStatusVersion: text,
  outputs: values,
  conditions: lenient(
    z.array(z.object({ type: z.string(), status: z.enum(['True', 'False', 'Unknown']), message: text })),
  ),
  storedTemplates: lenient(z.record(z.string(), z.custom<Template>(isRecord))),
  storedWorkflowTemplateSpec: lenient(z.custom<WorkflowSpec>(isRecord)),
  synchronization: lenient(
    z.object({
      semaphore: lenient(z.object({ holding: semaphores, waiting: semaphores })),
      mutex: lenient(z.object({ holding: mutexes, waiting: mutexes })),
    }),
  ),
});

/** The fields of the status that are read, or worked out again whenever it is written. */
export const OWN_STATUS_FIELDS: ReadonlySet<string> = new Set([
  ...Object.keys(STATUS.shape),
  'nodes',
  'progress',
  'resourcesDuration',
  'taskResultsCompletionStatus',
]);

/** Without its nodes. */
export function readStatus(status: unknown): ArgoStatus {
  return STATUS.safeParse(status).data ?? {};
}

/** Those that have an id, a type and a name of their own. */
export function readNodes(status: unknown): ArgoNode[] {
  const byName = new Map<string, ArgoNode>();
  for (const [id, value] of Object.entries(isRecord(status) && isRecord(status.nodes) ? status.nodes : {})) {
    const node = NODE.safeParse(value).data;
    if (node && id) byName.set(node.name, { ...node, id });
  }
  return [...byName.values()];
}

export function readTimeMs(timestamp: string | null | undefined): number | undefined {
  const ms = Date.parse(timestamp ?? '');
  return ms > 0 ? ms : undefined;
}
