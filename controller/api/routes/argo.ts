// The REST API of Argo Workflows. The first matching route wins.
import type { ObjectKey } from '@/lib/model/objects';
import type { ArgoKindName } from '../service/admission/kinds';
import { actOnWorkflow } from '../service/argo/actions';
import {
  actOnArchivedWorkflow,
  archivedLabels,
  deleteArchivedWorkflow,
  getArchivedWorkflow,
  listArchivedWorkflows,
} from '../service/argo/archive';
import { getInfo, getUserInfo, getVersion } from '../service/argo/info';
import { watchKubernetesEvents } from '../service/argo/kube-events';
import { changeSyncLimit, getSyncLimit } from '../service/argo/limits';
import { workflowLogs } from '../service/argo/logs';
import {
  createObject,
  deleteObject,
  getObject,
  lintObject,
  listObjects,
  suspendCronWorkflow,
  updateObject,
} from '../service/argo/objects';
import { createWorkflow, lintWorkflow, submitWorkflow } from '../service/argo/submit';
import { watchWorkflows } from '../service/argo/watch';
import { receiveEvent } from '../service/argo/webhooks';
import { deleteWorkflow, getWorkflow, listWorkflows } from '../service/argo/workflows';
import { DELETE, GET, POST, PUT, type Route, type RouteCall } from './route';
import { argoStream } from './stream';

/** The namespace is empty for a kind that has none, and for a list across all of them. */
function keyOf(params: unknown): ObjectKey {
  return { namespace: '', name: '', ...(params as Partial<ObjectKey>) };
}

function listRoute(path: string, kind: ArgoKindName): Route {
  return GET(path, ({ call, params, query }) => call(listObjects, kind, keyOf(params).namespace, query));
}

function objectRoutes(path: string, kind: ArgoKindName): Route[] {
  return [
    POST(path, async ({ call, params, json }) => call(createObject, kind, keyOf(params).namespace, await json())),
    POST(`${path}/lint`, async ({ call, params, json }) =>
      call(lintObject, kind, keyOf(params).namespace, await json()),
    ),
    GET(`${path}/:name`, ({ call, params }) => call(getObject, kind, keyOf(params))),
    // The `argo` CLI leaves the name out of an update's path.
    PUT(`${path}/:name?`, async ({ call, params, json }) => call(updateObject, kind, keyOf(params), await json())),
    DELETE(`${path}/:name`, ({ call, params, query }) => call(deleteObject, kind, keyOf(params), query)),
  ];
}

function logStream(route: RouteCall<ObjectKey & { podName?: string }>): Promise<Response> {
  const { podName = route.query.podName, ...key } = route.params;
  return argoStream(route, (signal) => route.call(workflowLogs, key, { ...route.query, podName }, signal));
}

async function webhook(route: RouteCall<{ namespace: string; discriminator?: string }>): Promise<void> {
  const headers = Object.fromEntries(route.request.headers);
  await route.call(receiveEvent, { discriminator: '', ...route.params, headers, payload: await route.json() });
}

export const ARGO_ROUTES: readonly Route[] = [
  GET('/workflows/:namespace?', ({ call, params, query }) => call(listWorkflows, params.namespace ?? '', query)),
  POST('/workflows/:namespace', async ({ call, params, json }) => call(createWorkflow, params.namespace, await json())),
  POST('/workflows/:namespace/submit', async ({ call, params, json }) =>
    call(submitWorkflow, params.namespace, await json()),
  ),
  POST('/workflows/:namespace/lint', async ({ call, params, json }) =>
    call(lintWorkflow, params.namespace, await json()),
  ),
  GET('/workflows/:namespace/:name', ({ call, params, query }) => call(getWorkflow, params, query)),
  DELETE('/workflows/:namespace/:name', ({ call, params, query }) => call(deleteWorkflow, params, query)),
  PUT('/workflows/:namespace/:name/:action', async ({ call, params, json }) =>
    call(actOnWorkflow, { ...params, body: await json() }),
  ),
  GET('/workflows/:namespace/:name/log', logStream),
  GET('/workflows/:namespace/:name/:podName/log', logStream),
  GET('/workflow-events/:namespace?', ({ call, params: { namespace = '' }, query, ...route }) =>
    argoStream(route, (signal) => call(watchWorkflows, { namespace, query }, signal)),
  ),
  GET('/stream/events/:namespace', ({ call, params, query, ...route }) =>
    argoStream(route, (signal) => call(watchKubernetesEvents, { ...params, query }, signal)),
  ),

  listRoute('/workflow-templates/:namespace?', 'WorkflowTemplate'),
  ...objectRoutes('/workflow-templates/:namespace', 'WorkflowTemplate'),
  listRoute('/cluster-workflow-templates', 'ClusterWorkflowTemplate'),
  ...objectRoutes('/cluster-workflow-templates', 'ClusterWorkflowTemplate'),
  listRoute('/cron-workflows/:namespace?', 'CronWorkflow'),
  ...objectRoutes('/cron-workflows/:namespace', 'CronWorkflow'),
  PUT('/cron-workflows/:namespace/:name/suspend', ({ call, params }) => call(suspendCronWorkflow, params, true)),
  PUT('/cron-workflows/:namespace/:name/resume', ({ call, params }) => call(suspendCronWorkflow, params, false)),

  GET('/archived-workflows', ({ call, query }) => call(listArchivedWorkflows, query)),
  GET('/archived-workflows/:uid', ({ call, params, query }) => call(getArchivedWorkflow, params.uid, query)),
  DELETE('/archived-workflows/:uid', ({ call, params }) => call(deleteArchivedWorkflow, params.uid)),
  PUT('/archived-workflows/:uid/:action', async ({ call, params, json }) =>
    call(actOnArchivedWorkflow, { ...params, body: await json() }),
  ),
  GET('/archived-workflows-label-keys', ({ call, query }) => call(archivedLabels, 'keys', query)),
  GET('/archived-workflows-label-values', ({ call, query }) => call(archivedLabels, 'values', query)),

  listRoute('/workflow-event-bindings/:namespace?', 'WorkflowEventBinding'),
  POST('/events/:namespace', webhook),
  POST('/events/:namespace/:discriminator{.+}', webhook),

  POST('/sync/:namespace', async ({ call, params, json }) =>
    call(changeSyncLimit, 'Create', Object.assign({}, await json(), params)),
  ),
  GET('/sync/:namespace/:key', ({ call, params, query }) => call(getSyncLimit, { ...query, ...params })),
  PUT('/sync/:namespace/:key', async ({ call, params, json }) =>
    call(changeSyncLimit, 'Update', Object.assign({}, await json(), params)),
  ),
  DELETE('/sync/:namespace/:key', ({ call, params, query }) =>
    call(changeSyncLimit, 'Delete', { ...query, ...params }),
  ),

  GET('/info', ({ call }) => call(getInfo)),
  GET('/version', getVersion),
  GET('/userinfo', ({ call }) => call(getUserInfo)),
].map((route) => ({ ...route, path: `/api/v1${route.path}` }));
