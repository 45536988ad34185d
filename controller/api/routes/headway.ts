// The routes that are Headway's own, for its dashboard and CLI. The first matching route wins.

import { encodeFrame, FRAME_END, frameStart } from '@/lib/live/protocol';
import type { ObjectKey, RunKey } from '@/lib/model/objects';
import { applyManifests } from '../service/apply';
import { listAttention, markSeen } from '../service/attention';
import { cancelBackfills, listBackfills, startBackfill } from '../service/backfills';
import { actOnRuns, matchingRuns } from '../service/bulk';
import { runCronSlot } from '../service/cron-slots';
import { getDashboardSettings, getRights, listExamples } from '../service/dashboard';
import { checkDraft } from '../service/draft';
import { compareWithOriginal, estimateRun, explainRun, listRetiredNodes } from '../service/explain';
import { abortTaskAction, signalTaskAction } from '../service/flyte/verbs';
import { followTopics } from '../service/live/follow';
import { downloadLogs, getLogPage, searchLogs } from '../service/logs/verbs';
import { readMetrics } from '../service/metrics';
import { listNotifications, sendTrial } from '../service/notifications';
import { getResolvedTemplate, previewArtifact } from '../service/previews';
import { isSet } from '../service/request';
import { previewRetry, retryRun } from '../service/retry/verbs';
import { chooseRuntime, getRuntime, getStorage } from '../service/settings';
import { readManifestFiles } from './body';
import { DELETE, GET, POST, PUT, type Route, type RouteCall } from './route';
import { streamReply, toSend } from './stream';

const RUN = '/api/headway/runs/:namespace/:name';
const BACKFILLS = '/api/headway/cron-workflows/:namespace/:name/backfills';
const METRICS_HEADERS = { 'content-type': 'text/plain; version=0.0.4; charset=utf-8', 'cache-control': 'no-store' };

function runKeyOf({ params, query }: RouteCall<ObjectKey>): RunKey {
  return { ...params, uid: query.uid };
}

export const HEADWAY_ROUTES: readonly Route[] = [
  GET('/metrics', async ({ call }) => new Response(await call(readMetrics), { headers: METRICS_HEADERS })),
  GET('/api/headway/settings', ({ call }) => call(getDashboardSettings)),
  GET('/api/headway/rights', ({ call, query }) => call(getRights, query)),
  GET('/api/headway/runtime', ({ call }) => call(getRuntime)),
  PUT('/api/headway/runtime', async ({ call, json }) => call(chooseRuntime, await json())),
  GET('/api/headway/storage', ({ call, signal }) => call(getStorage, signal)),
  GET('/api/headway/attention', ({ call }) => call(listAttention)),
  POST('/api/headway/attention/seen', async ({ call, json }) => call(markSeen, await json())),
  GET('/api/headway/notifications', ({ call }) => call(listNotifications)),
  POST('/api/headway/notifications/:name/trial', ({ call, params }) => call(sendTrial, params.name)),
  GET('/api/headway/examples', listExamples),
  GET('/api/headway/manual', async ({ query }) => (await import('../service/manual')).getManualPage(query.page)),
  GET('/api/headway/openapi.json', async () => (await import('./openapi')).openApiDocument(HEADWAY_ROUTES)),
  POST('/api/headway/draft', async ({ call, json }) => call(checkDraft, await json())),
  POST('/api/headway/apply', async ({ call, request, url, query }) =>
    call(applyManifests, {
      files: await readManifestFiles(request, query.file),
      namespace: query.namespace,
      parameters: url.searchParams.getAll('parameter'),
      dryRun: isSet(query, 'dryRun'),
    }),
  ),
  POST('/api/headway/live', async ({ call, json, ...route }) => {
    const subscriptions = await json();
    return streamReply(route, (signal) => call(followTopics, subscriptions, signal), {
      headers: { 'content-type': 'text/event-stream' },
      item: ({ data, ...frame }) =>
        typeof data === 'string'
          ? encodeFrame({ ...frame, data })
          : toSend([Buffer.from(frameStart(frame)), ...data, Buffer.from(FRAME_END)]),
    });
  }),

  POST('/api/headway/runs/matching', async ({ call, json }) => call(matchingRuns, await json())),
  POST('/api/headway/runs/actions', async ({ call, json }) => call(actOnRuns, await json())),
  GET(`${RUN}/why`, (route) => route.call(explainRun, runKeyOf(route))),
  GET(`${RUN}/attempts`, (route) => route.call(listRetiredNodes, runKeyOf(route))),
  GET(`${RUN}/comparison`, (route) => route.call(compareWithOriginal, runKeyOf(route), route.signal)),
  GET(`${RUN}/estimates`, (route) => route.call(estimateRun, runKeyOf(route))),
  GET(`${RUN}/template`, (route) => route.call(getResolvedTemplate, runKeyOf(route), route.query)),
  GET(`${RUN}/artifact-preview`, (route) => route.call(previewArtifact, runKeyOf(route), route.query, route.signal)),
  POST(`${RUN}/retry`, async (route) => route.call(retryRun, runKeyOf(route), await route.json())),
  POST(`${RUN}/retry-preview`, async (route) => route.call(previewRetry, runKeyOf(route), await route.json())),
  GET(`${RUN}/logs`, ({ call, params, query }) => call(getLogPage, { ...query, ...params })),
  GET(`${RUN}/logs/search`, ({ call, params, query, signal }) => call(searchLogs, { ...query, ...params }, signal)),
  GET(`${RUN}/logs/download`, ({ call, params, query, ...route }) =>
    streamReply(route, (signal) => call(downloadLogs, { ...query, ...params }, signal), {
      headers: {
        'content-type': 'text/plain; charset=utf-8',
        'content-disposition': `attachment; filename="${encodeURIComponent(query.nodeId ?? params.name)}.log"`,
      },
      item: (text) => text,
    }),
  ),

  POST('/api/headway/cron-workflows/:namespace/:name/run-slot', async ({ call, params, json }) =>
    call(runCronSlot, params, await json()),
  ),
  GET(BACKFILLS, ({ call, params }) => call(listBackfills, params)),
  POST(BACKFILLS, async ({ call, params, json }) => call(startBackfill, params, await json())),
  DELETE(BACKFILLS, ({ call, params, query }) => call(cancelBackfills, params, query.id)),
  DELETE('/api/headway/task-actions/:namespace/:name', ({ call, params }) => call(abortTaskAction, params)),
  POST('/api/headway/task-actions/:namespace/:name/signal', async ({ call, params, json }) =>
    call(signalTaskAction, params, await json()),
  ),
];
