import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { MergedRuns } from '@/controller/adapters/history/merged-runs';
import { openSqliteStore } from '@/controller/adapters/store/sqlite';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { applyPatch } from '@/lib/live/merge-patch';
import { encodeFrame } from '@/lib/live/protocol';
import { foldRun, LOADING_RUN } from '@/lib/live/run-changes';
import { WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import { NodeTree } from '@/lib/model/tree';
import { followTopics } from './follow';

const KEY = { namespace: 'ml', name: 'big' };
const ADMIN = { name: 'admin' };
const ML_ONLY = { name: 'ml-only' };

let folder, store, context, readers, locks;

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), 'headway-live-'));
  store = await openSqliteStore(folder, { keepsHistory: false });
  readers = new AbortController();
  locks = [];
  context = {
    store,
    config: {},
    allRuns: new MergedRuns({
      runs: store.runs,
      history: store.history,
      isArchived: async () => false,
      log: silentLog,
    }),
    attention: { episodes: async () => [], watch: () => () => {} },
    insight: { writeWait: () => undefined, locks: () => locks, watch: () => () => {} },
    access: { allows: async (caller, { namespace }) => caller === ADMIN || namespace === 'ml' },
    clock: systemClock,
    log: silentLog,
  };
  store.runs.watch((event) => context.allRuns.handleEvent(event));
});

afterEach(async () => {
  readers.abort();
  await store.close();
  await rm(folder, { recursive: true });
});

/** Gives the function that reads the next frame, heartbeats aside. */
async function follow(subscriptions, caller = ADMIN) {
  const numbered = [subscriptions].flat().map((each, index) => ({ id: `tab.${index}`, ...each }));
  const frames = (await followTopics({ ...context, caller }, numbered, readers.signal))[Symbol.asyncIterator]();
  return async function next() {
    const { value: frame } = await frames.next();
    if (frame.event === 'heartbeat') return next();
    const data = typeof frame.data === 'string' ? frame.data : Buffer.concat(frame.data).toString();
    return {
      ...JSON.parse(data),
      event: frame.event,
      cursor: frame.id,
      bytes: encodeFrame({ ...frame, data }).length,
      sent: frame.data,
    };
  };
}

function step(index, more) {
  const id = `big-${index}`;
  const inputs = { parameters: [{ name: 'long', value: 'x'.repeat(2000) }] };
  return {
    id,
    name: id,
    displayName: id,
    type: 'Pod',
    parentId: '',
    role: 'child',
    index,
    epoch: 0,
    phase: 'Running',
    startedMs: 1,
    inputs: index === 0 ? inputs : undefined,
    ...more,
  };
}

function createRun(size, metadata = KEY) {
  const nodes = NodeTree.of(Array.from({ length: size }, (_, index) => step(index, { items: [1, 2] })));
  const spec = { templates: [{ name: 'main', script: { source: 'y'.repeat(5000) } }] };
  return store.runs.create({ metadata, spec, nodes, status: { phase: 'Running', epoch: 0, startedMs: 1 } });
}

async function write(changed, { retired = [], status } = {}) {
  const before = await store.runs.get(KEY);
  const nodes = before.nodes.apply(
    changed,
    retired.map(({ id }) => id),
  );
  const after = { ...before, nodes, status: status ? { ...before.status, ...status } : before.status };
  return store.runs.write({ before, after, changedIds: changed.map(({ id }) => id), retired });
}

const report = (done) => write([step(0, { progress: { done, total: 9999, atMs: done } })]);

describe('a run', () => {
  it('comes as one snapshot, and then as changes of under 1 KB however large it is', async () => {
    await createRun(3000);
    const next = await follow({ topic: 'run', params: KEY });
    let run = foldRun(LOADING_RUN, (await next()).message);
    expect(run.nodes.size).toBe(3000);
    expect(run.nodes.get('big-1').items).toBeUndefined();

    const stored = await write([step(0, { phase: 'Failed' }), step(3000)], {
      retired: [step(1)],
      status: { message: 'hm' },
    });
    const change = await next();
    run = foldRun(run, change.message);
    expect(change.bytes).toBeLessThan(1000);
    expect(run.head.status).toEqual(stored.status);
    expect(['big-0', 'big-1', 'big-3000'].map((id) => run.nodes.get(id))).toEqual([
      step(0, { phase: 'Failed' }),
      undefined,
      step(3000),
    ]);
  });

  it("resumes from this process's cursor, and starts afresh from another's", async () => {
    await createRun(2);
    const { cursor } = await (await follow({ topic: 'run', params: KEY }))();
    await report(1);
    await report(2);
    const resumed = await (await follow({ topic: 'run', params: KEY, cursor }))();
    expect(resumed.message).toMatchObject({ type: 'changes', changes: { length: 2 } });
    const foreign = await (await follow({ topic: 'run', params: KEY, cursor: `other${cursor}` }))();
    expect(foreign.message.type).toBe('snapshot');
  });

  it('keeps no backlog for a reader that has stalled', async () => {
    await createRun(1000);
    const next = await follow({ topic: 'run', params: KEY });
    await next();
    for (let round = 1; round <= 6; round++) {
      await write(Array.from({ length: 1000 }, (_, index) => step(index, { message: `round ${round}` })));
    }
    const { message } = await next();
    expect(message.type).toBe('snapshot');
    expect(foldRun(LOADING_RUN, message).nodes.get('big-7').message).toBe('round 6');
  });

  it('is encoded once for all who follow it', async () => {
    await createRun(1000);
    const readers = [await follow({ topic: 'run', params: KEY }), await follow({ topic: 'run', params: KEY })];
    const [first, second] = await Promise.all(readers.map((next) => next()));
    expect(first.message.nodes).toHaveLength(1000);
    expect(first.sent[0]).toBe(second.sent[0]);
  });

  it('comes as a snapshot again after a write of thousands of nodes', async () => {
    await createRun(1);
    const next = await follow({ topic: 'run', params: KEY });
    await next();
    await write(Array.from({ length: 4001 }, (_, index) => step(index + 1)));
    expect((await next()).message).toMatchObject({ type: 'snapshot', nodes: { length: 4002 } });
    await report(1);
    expect((await next()).message.type).toBe('changes');
  });

  it('is missing, then live, then deleted', async () => {
    const next = await follow({ topic: 'run', params: KEY });
    let run = LOADING_RUN;
    const stateAfter = async (change) => {
      await change;
      run = foldRun(run, (await next()).message);
      return run.state;
    };
    expect(await stateAfter()).toBe('missing');
    expect(await stateAfter(createRun(1))).toBe('live');
    expect(await stateAfter(store.runs.delete(KEY))).toBe('deleted');
  });
});

describe('a list', () => {
  const params = { phases: ['Running'], limit: 10 };

  it('patches the row that changed, and drops one that no longer matches', async () => {
    const { uid } = (await createRun(1)).metadata;
    const next = await follow({ topic: 'runs', params });
    let list = (await next()).message;
    await report(5);
    const change = await next();
    list = applyPatch(list, change.message.patch);
    expect(change.bytes).toBeLessThan(1000);
    expect(list.value.runs[uid].progress).toEqual({ done: 5, total: 9999 });

    await write([], { status: { phase: 'Failed', finishedMs: 2 } });
    list = applyPatch(list, (await next()).message.patch);
    expect(list.value.runs).toEqual({});
  });

  it('has its counts follow a run into another phase', async () => {
    await createRun(1);
    const next = await follow({ topic: 'runCounts', params: {} });
    const counts = (await next()).message;
    expect(counts.value).toMatchObject({ Running: 1, Failed: 0 });
    await write([], { status: { phase: 'Failed', finishedMs: 2 } });
    expect(applyPatch(counts, (await next()).message.patch).value).toMatchObject({ Running: 0, Failed: 1 });
  });

  it('is sent before the runs are counted', async () => {
    await createRun(1);
    const count = vi.spyOn(context.allRuns, 'count');
    const next = await follow([
      { topic: 'runCounts', params: {} },
      { topic: 'runs', params },
    ]);
    expect([(await next()).event, count.mock.calls.length]).toEqual(['tab.1', 0]);
    expect([(await next()).event, count.mock.calls.length]).toEqual(['tab.0', 1]);
  });

  it('is not sent again to a reader that has it', async () => {
    await createRun(1);
    const { cursor } = await (await follow({ topic: 'runs', params }))();
    const next = await follow([
      { topic: 'runs', params, cursor },
      { topic: 'runs', params },
    ]);
    expect((await next()).event).toBe('tab.1');
    await report(1);
    expect([await next(), await next()].map(({ message }) => Object.keys(message))).toEqual([['patch'], ['patch']]);
  });
});

describe('rights', () => {
  it.each([
    ['run', { namespace: 'hr', name: 'pay' }, 'Forbidden'],
    ['runs', { limit: 1 }, 'Forbidden'],
    ['runs', { limit: 1, namespaces: ['ml', 'hr'] }, 'Forbidden'],
    ['runs', { limit: 1, namespaces: [] }, 'Invalid'],
    ['runCounts', {}, 'Forbidden'],
    ['runCounts', { namespaces: ['ml', 'hr'] }, 'Forbidden'],
    ['template', { namespace: 'hr', name: 'pay' }, 'Forbidden'],
    ['cron', { namespace: 'hr', name: 'pay' }, 'Forbidden'],
    ['constructor', {}, 'Invalid'],
  ])('%s with %j is %s, and the rest of the stream goes on', async (topic, params, code) => {
    const next = await follow(
      [
        { topic, params },
        { topic: 'run', params: KEY },
      ],
      ML_ONLY,
    );
    const frames = [await next(), await next()].sort((a, b) => a.event.localeCompare(b.event));
    expect(frames).toMatchObject([{ fault: { code } }, { message: { type: 'absent' } }]);
  });

  it("narrow a list of all runs to a service account's own namespace", async () => {
    await createRun(1);
    await createRun(1, { namespace: 'hr', name: 'pay' });
    const list = await (
      await follow({ topic: 'runs', params: { limit: 5 } }, { name: 'system:serviceaccount:ml:ci' })
    )();
    expect(Object.values(list.message.value.runs)).toMatchObject([KEY]);
  });

  it("leave other namespaces' templates out, and their runs unnamed in a queue", async () => {
    for (const namespace of ['ml', 'hr'])
      await store.objects.create(WORKFLOW_TEMPLATE, { metadata: { namespace, name: 'etl' }, spec: {} });
    const templates = await (await follow({ topic: 'templates', params: {} }, ML_ONLY))();
    expect(Object.values(templates.message.value)).toMatchObject([{ namespace: 'ml' }]);

    const [theirs, ours] = [
      { namespace: 'hr', workflow: 'pay' },
      { namespace: 'ml', workflow: 'big' },
    ];
    locks = [
      { lock: { kind: 'parallelism', namespace: '' }, limit: 1, holders: [theirs], queue: [ours] },
      { lock: { kind: 'mutex', namespace: 'hr', name: 'payroll' }, limit: 1, holders: [theirs], queue: [] },
    ];
    const seen = await (await follow({ topic: 'locks', params: {} }, ML_ONLY))();
    expect(seen.message.value).toEqual([{ ...locks[0], holders: [{ namespace: '', workflow: '' }] }]);
  });
});
