// The gate keeps strangers out of every route. This holds the next line, which each verb must draw for itself: a caller
// who has signed in and has no right. Routes are called in this process, so it needs no cluster.

import { expect, test } from 'vitest';
import { createRouter } from '@/controller/api/routes/router';
import { FEEDS } from '@/controller/api/service/live/feeds';
import { ManualClock } from '@/testing/manual-clock';
import { SAYING, waiting } from '@/testing/product/manifests';
import { everyRoute, THING } from '@/testing/product/paths';

const PORTS = [
  'store',
  'allRuns',
  'metrics',
  'artifacts',
  'logs',
  'insight',
  'kube',
  'consent',
  'dataFolder',
  'attention',
];
const NOBODY = { name: 'nobody', groups: [], source: 'kubernetes' };
const RUN = { namespace: 'walk', name: THING, uid: THING };

/** They tell nothing of any object. */
const OPEN = [
  '/api/v1/info',
  '/api/v1/userinfo',
  '/api/v1/version',
  '/api/headway/examples',
  '/api/headway/manual',
  '/api/headway/openapi.json',
  '/api/headway/settings',
  '/api/headway/rights',
];

// A request that is refused as malformed has not come to its check, so a new route may need its fields added here.
const FIELDS = { ...RUN, cmName: THING, key: THING, nodeId: THING, side: 'outputs', artifact: THING, q: THING };
const BODIES = {
  '/api/headway/apply': waiting(THING),
  '/api/headway/draft': { ...RUN, text: JSON.stringify(waiting(THING)) },
  '/api/headway/runs/actions': { action: 'terminate', runs: [RUN] },
  '/api/headway/runs/matching': RUN,
  '/api/headway/runs/walk/thing/retry': { currentTemplates: true },
  '/api/headway/runs/walk/thing/retry-preview': { currentTemplates: true },
};

function bodyFor(path) {
  const object = { metadata: { name: THING }, spec: SAYING };
  return BODIES[path] ?? { ...FIELDS, limit: 1, workflow: object, template: object, cronWorkflow: object };
}

/** Notes each call of anything in it. A uid must be looked up to learn whose it is, so that one call is answered. */
function trap(name, calls) {
  if (name === 'allRuns.history.get') return async () => ({ metadata: RUN });
  return new Proxy(() => {}, {
    get: (_, key) => trap(`${name}.${String(key)}`, calls),
    apply() {
      calls.push(name);
      throw new Error(`${name} was called`);
    },
  });
}

function contextOf(calls) {
  return {
    ...Object.fromEntries(PORTS.map((name) => [name, trap(name, calls)])),
    mode: 'cluster',
    config: { flyte: { enabled: true } },
    clock: new ManualClock(0),
    log: { info() {}, warn() {}, error() {} },
    access: { identify: async () => NOBODY, allows: async () => false },
  };
}

/** What went through that should not have. */
async function leakOf({ method, path }) {
  const calls = [];
  const body = method === 'GET' ? undefined : JSON.stringify(bodyFor(path));
  const target = `${path}?${new URLSearchParams(FIELDS).toString()}`;
  const response = await createRouter(contextOf(calls), { tokenOf: async () => undefined }).request(
    target,
    { method, body },
    {},
  );
  const text = await response.text();
  if (calls.length > 0) return `called ${calls.join(', ')}`;
  return /nobody may not |there is no archived workflow /.test(text) ? undefined : `${response.status} ${text}`;
}

test('no route answers, reads or writes for a caller without a right', async () => {
  // The live stream opens for anybody, and what needs attention is filtered. Both are tried below.
  const apart = [...OPEN, '/api/headway/live', '/api/headway/attention', '/api/headway/attention/seen'];
  const routes = everyRoute(RUN).filter(({ path }) => !apart.includes(path));
  expect(routes).toContainEqual({ method: 'PUT', path: '/api/v1/workflows/walk/thing/terminate' });
  const leaks = [];
  for (const route of routes) {
    const leak = await leakOf(route);
    if (leak) leaks.push(`${route.method} ${route.path}: ${leak}`);
  }
  expect(leaks).toEqual([]);
});

/** These leave out what the caller may not see, and refuse nobody. */
const FILTERED = ['templates', 'names', 'crons', 'locks', 'stepGrid', 'flyteRuns', 'attention', 'attentionCount'];
const GUARDED = Object.keys(FEEDS).filter((topic) => !FILTERED.includes(topic));

test.each(GUARDED)('the live topic %s is refused to a caller without a right', async (topic) => {
  const calls = [];
  const request = {
    context: { ...contextOf(calls), caller: NOBODY },
    params: { ...FIELDS, limit: 1, facet: 'label', midnightsMs: [0, 1] },
    signal: AbortSignal.timeout(60_000),
  };
  const first = async () => FEEDS[topic](request)[Symbol.asyncIterator]().next();
  await expect(first()).rejects.toThrow('nobody may not ');
  expect(calls).toEqual([]);
});

test('what needs attention is shown, and marked as seen, only where the caller has the right', async () => {
  const evidence = [{ text: 'secret/holder holds it.', namespaces: ['own', 'secret'] }];
  const episodes = ['own', 'read', 'secret'].map((namespace) => ({
    id: namespace,
    kind: 'stuck',
    namespace,
    evidence,
  }));
  const marked = [];
  const allows = async (_, { verb, namespace }) => namespace === 'own' || (namespace === 'read' && verb === 'list');
  const context = {
    ...contextOf([]),
    attention: { episodes: async () => episodes, markSeen: async (ids) => marked.push(...ids) },
    access: { identify: async () => NOBODY, allows },
  };
  const router = createRouter(context, { tokenOf: async () => undefined });
  const listed = await (await router.request('/api/headway/attention', {}, {})).text();
  expect([Object.keys(JSON.parse(listed).episodes), listed.includes('secret')]).toEqual([['own', 'read'], false]);
  const statuses = [];
  for (const { id } of episodes)
    statuses.push(
      (await router.request('/api/headway/attention/seen', { method: 'POST', body: JSON.stringify({ ids: [id] }) }, {}))
        .status,
    );
  expect([statuses, marked]).toEqual([[200, 403, 200], ['own']]);
});
