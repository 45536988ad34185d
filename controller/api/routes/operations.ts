// What the OpenAPI document and docs/api.md say of each route of ours. A reply may have more fields than are promised here.
import * as z from 'zod';
import { CONCERN_KINDS } from '@/lib/attention/concern';
import { PLANNED_ACTIONS } from '@/lib/model/retry';
import { SEEN } from '../service/attention';
import { BACKFILL_REQUEST } from '../service/backfills';
import { SLOT_REQUEST } from '../service/cron-slots';
import { SIGNAL } from '../service/flyte/verbs';
import { ADDRESS_SCHEMA } from '../service/logs/sources';
import { PAGE_SCHEMA, SEARCH_SCHEMA } from '../service/logs/verbs';
import { RETRY_REQUEST } from '../service/retry/request';
import { RUN_KEY_SCHEMA } from '../service/visible-run';

export interface Operation {
  readonly id: string;
  readonly summary: string;
  readonly description?: string;
  readonly query?: z.ZodType;
  /** A schema of JSON, or another media type. */
  readonly body?: z.ZodType | string;
  readonly reply: z.ZodType | string;
}

const RUN = '/api/headway/runs/:namespace/:name';
const CRON = '/api/headway/cron-workflows/:namespace/:name';
const ACTION = '/api/headway/task-actions/:namespace/:name';

const text = z.string();
const texts = z.array(text);
const listOf = (shape: z.ZodRawShape): z.ZodType => z.array(z.object(shape));

export const FAILURE = z.object({ code: z.int().describe("gRPC's status code."), message: text });
const CONCERN = z.object({ kind: z.enum(CONCERN_KINDS), namespace: text, name: text, cause: text, wayOut: text });
const LINE = { number: z.int(), text, timeMs: z.number().optional() };
const BACKFILL = z.object({ id: text, from: text, to: text, parallel: z.int(), total: z.int() });
const BACKFILLS = z.object({ items: z.array(BACKFILL) });
const PLAN = z.object({
  id: text,
  steps: listOf({ step: text, id: text.optional(), action: z.enum(PLANNED_ACTIONS), reason: text.optional() }).describe(
    'A step with `rerun` starts at once, one with `follow` runs afterwards if it is then due, one with `drop` is no longer part of the run, and one with `fail` cannot start.',
  ),
  changes: listOf({ name: text, before: text, after: text }).describe('The YAML of each template that differs.'),
  rerun: texts.describe('The ids of the steps with this action.'),
  follow: texts.describe('The ids of the steps with this action.'),
  kept: z.int(),
});
const RETRY = {
  query: RUN_KEY_SCHEMA,
  body: RETRY_REQUEST,
  reply: PLAN,
  description:
    "The fields are the options of `headway retry` and of Argo's retry, and `edit` is YAML. `expect` takes a preview's `id`: if the plan is no longer that one, the answer is 409 and nothing is done.",
};
const ALL_LOGS = "Without `nodeId`, or with a template's, it covers all the steps inside.";

/** By method and path, as the router has them. */
export const OPERATIONS: Readonly<Record<string, Operation>> = {
  'GET /metrics': { id: 'getMetrics', summary: "Gives the metrics in Prometheus' format.", reply: 'text/plain' },
  'GET /api/headway/openapi.json': { id: 'getOpenApi', summary: 'Gives the OpenAPI document.', reply: z.object({}) },
  'POST /api/headway/apply': {
    id: 'apply',
    summary: 'Stores manifests and submits workflows, as `headway apply` does.',
    description: 'The body may also be JSON, or a multipart form of such files.',
    query: z.object({
      namespace: text.optional(),
      parameter: texts.optional().describe('An argument, as name=value.'),
      file: text.optional().describe('What messages call the body.'),
      dryRun: z.boolean().optional(),
    }),
    body: 'application/yaml',
    reply: z.object({ objects: listOf({ kind: text, namespace: text, name: text, outcome: text }), warnings: texts }),
  },
  [`GET ${RUN}/why`]: {
    id: 'explainRun',
    summary: 'Says what a run waits for and why it failed.',
    query: RUN_KEY_SCHEMA,
    reply: z.object({
      phase: text,
      status: text,
      message: text.optional(),
      waits: listOf({ text, step: text.optional(), nodeId: text.optional() }),
      failures: listOf({ text, steps: listOf({ step: text, nodeId: text }) }),
      stuck: z.object({ cause: text, wayOut: text }).optional(),
      attention: z.array(CONCERN),
    }),
  },
  [`POST ${RUN}/retry`]: { ...RETRY, id: 'retryRun', summary: 'Continues a run, as `headway retry` does.' },
  [`POST ${RUN}/retry-preview`]: { ...RETRY, id: 'previewRetry', summary: 'Gives the plan of that retry.' },
  [`GET ${RUN}/logs`]: {
    id: 'getLog',
    summary: "Gives up to 2,000 lines of a step's log.",
    description: 'Without `from`, it gives the last lines. `epoch` picks an attempt from before a retry.',
    query: PAGE_SCHEMA.required({ nodeId: true }),
    reply: z.object({
      lines: listOf(LINE),
      total: z.int(),
      complete: z.boolean().describe('No more lines will come.'),
      notice: text.optional().describe('Why lines are missing.'),
    }),
  },
  [`GET ${RUN}/logs/search`]: {
    id: 'searchLogs',
    summary: "Searches a run's logs.",
    description: ALL_LOGS,
    query: SEARCH_SCHEMA.extend({ regex: z.boolean().default(false) }),
    reply: z.object({
      matches: listOf({ ...LINE, nodeId: text }),
      next: text.optional().describe('Send this as `next` to search on.'),
    }),
  },
  [`GET ${RUN}/logs/download`]: {
    id: 'downloadLogs',
    summary: "Gives a run's logs as text.",
    description: ALL_LOGS,
    query: ADDRESS_SCHEMA,
    reply: 'text/plain',
  },
  'GET /api/headway/attention': {
    id: 'listAttention',
    summary: 'Lists the 200 most pressing episodes that need a person.',
    reply: z.object({
      episodes: z.record(text, CONCERN.extend({ id: text, seenBy: text.optional() })),
      more: z.int().describe('How many were left out.'),
    }),
  },
  'POST /api/headway/attention/seen': {
    id: 'markSeen',
    summary: 'Marks episodes as seen or unseen.',
    body: SEEN,
    reply: z.object({ count: z.int() }),
  },
  'GET /api/headway/notifications': {
    id: 'listNotifications',
    summary: 'Lists the receivers and the latest 100 deliveries.',
    reply: z.object({
      receivers: listOf({ name: text, type: text, events: texts, pending: z.int() }),
      deliveries: listOf({
        receiver: text,
        notice: z.object({ id: text }),
        state: z.enum(['pending', 'sent', 'failed']),
        error: text.optional().describe('Why the last attempt failed, or which recipients did not take a mail.'),
      }),
    }),
  },
  'POST /api/headway/notifications/:name/trial': {
    id: 'sendTrial',
    summary: 'Sends a trial message to a receiver.',
    description: 'It answers once the message is stored. The delivery whose `notice` has this `id` says if it arrived.',
    reply: z.object({ id: text }),
  },
  [`POST ${CRON}/run-slot`]: {
    id: 'runSlot',
    summary: 'Runs a past slot of a schedule.',
    description: '`slotMs` is the time of the slot, in Unix milliseconds.',
    body: SLOT_REQUEST,
    reply: z.object({ namespace: text, name: text }),
  },
  [`GET ${CRON}/backfills`]: { id: 'listBackfills', summary: "Lists a schedule's backfills.", reply: BACKFILLS },
  [`POST ${CRON}/backfills`]: {
    id: 'startBackfill',
    summary: 'Starts a backfill, as `headway backfill` does.',
    body: BACKFILL_REQUEST,
    reply: z.object({
      timeZone: text,
      slots: listOf({ slotMs: z.int(), name: text, phase: text.optional().describe('Set if the slot has a run.') }),
      warnings: texts,
      backfill: BACKFILL.optional(),
    }),
  },
  [`DELETE ${CRON}/backfills`]: {
    id: 'cancelBackfills',
    summary: 'Cancels one backfill by its `id`, or all.',
    query: z.object({ id: text.optional() }),
    reply: BACKFILLS,
  },
  [`DELETE ${ACTION}`]: {
    id: 'abortTaskAction',
    summary: 'Aborts a Flyte action and those below it.',
    reply: z.object({}),
  },
  [`POST ${ACTION}/signal`]: {
    id: 'signalTaskAction',
    summary: 'Answers a Flyte condition.',
    body: SIGNAL,
    reply: z.object({}),
  },
};

/** The server answers these before the router is asked, and without a token. */
export const PROBES: Readonly<Record<string, string>> = {
  '/healthz': 'Answers 503 if the controller has had work for a minute and finished no pass. It needs no token.',
  '/readyz': 'Does the same, and in local mode also answers 503 if every pass has failed for a minute.',
};

/** These change with the dashboard, so nothing is promised of them. */
export const DASHBOARD_ROUTES: readonly string[] = [
  ...['settings', 'rights', 'runtime', 'storage', 'examples', 'manual'].map((name) => `GET /api/headway/${name}`),
  'PUT /api/headway/runtime',
  ...['draft', 'live', 'runs/matching', 'runs/actions'].map((name) => `POST /api/headway/${name}`),
  ...['attempts', 'comparison', 'estimates', 'template', 'artifact-preview'].map((name) => `GET ${RUN}/${name}`),
];
