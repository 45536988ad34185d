import { describe, expect, test } from 'vitest';
import { NO_STUCK_SAMPLES, stuckSample } from '@/testing/cluster/stuck-samples';
import { diagnose } from './doctor';
import { fromArgoWorkflow } from './from-argo';
import { ANNOTATION } from './labels';
import { nodeIdOf } from './names';

const START = '2030-01-01T00:00:00Z';
const START_MS = Date.parse(START);
const HOUR_MS = 3_600_000;
const RUNNING_POD = { graceMs: 30_000 };
const ENDED_POD = { ...RUNNING_POD, endedMs: START_MS };
const QUIET = {
  nowMs: START_MS + HOUR_MS,
  graceMs: 60_000,
  changedMs: 0,
  watchedSinceMs: START_MS,
  pods: new Map(),
  incompleteResults: new Set(),
  finishedHolder: () => undefined,
};

const id = (call) => nodeIdOf('wf', `wf.${call}`);

/** The kind of finding, an hour on, for a DAG with these tasks. A task's `pod` is what is known of its pod. */
function findingOf(tasks, { spec, status, ...evidence } = {}) {
  const common = { phase: 'Running', startedAt: START };
  const nodes = { wf: { ...common, name: 'wf', type: 'DAG' } };
  const pods = new Map();
  for (const [call, { pod, ...fields }] of Object.entries(tasks)) {
    nodes[id(call)] = { ...common, name: `wf.${call}`, type: 'Pod', boundaryID: 'wf', ...fields };
    if (pod) pods.set(id(call), pod);
  }
  const templates = [
    { name: 'nap', suspend: { duration: '2h' } },
    { name: 'server', daemon: true },
  ];
  const run = fromArgoWorkflow({
    metadata: { namespace: 'ns', name: 'wf', creationTimestamp: START },
    spec: { templates, ...spec },
    status: { ...common, nodes, ...status },
  });
  return diagnose(run, { ...QUIET, pods, ...evidence })?.kind;
}

const DONE = { phase: 'Succeeded', pod: ENDED_POD };
const LOCKED = { phase: 'Pending', synchronizationStatus: { waiting: 'ns/Mutex/m' } };
const justNow = { changedMs: QUIET.nowMs - 5000 };

test.each([
  ['a long step', { a: { pod: RUNNING_POD } }],
  ['a step whose pod has just ended', { a: { pod: { ...ENDED_POD, endedMs: QUIET.nowMs - 5000 } } }],
  ['a run that Argo has just written', { a: DONE }, justNow],
  ['an approval', { a: DONE, b: { type: 'Suspend' } }],
  ['a long suspend step', { a: { type: 'Suspend', templateName: 'nap' } }],
  ['a suspended run', { a: DONE }, { spec: { suspend: true } }],
  ['a wait for a lock', { a: LOCKED }],
  ['a wait for quota', { a: { phase: 'Pending', message: 'pods "x" is forbidden: exceeded quota' } }],
  [
    'a backoff',
    { a: { type: 'Retry', message: 'Backoff for 2 hours' }, 'a(0)': { phase: 'Failed', finishedAt: START } },
  ],
  ['an HTTP step', { a: { type: 'HTTP' } }],
  ['a step that saves its outputs', { a: { phase: 'Failed', pod: RUNNING_POD } }],
  ['a terminate that was just asked for', { a: { pod: RUNNING_POD } }, { spec: { shutdown: 'Terminate' }, ...justNow }],
  ['a slow pod after a terminate', { a: { pod: { graceMs: 2 * HOUR_MS } } }, { spec: { shutdown: 'Terminate' } }],
  ['an exit handler after a stop', { a: DONE, 'a.onExit': { pod: RUNNING_POD } }, { spec: { shutdown: 'Stop' } }],
  ['a run that no controller has taken up', {}, { status: { phase: undefined, nodes: undefined } }],
  ['a run that failed', { a: { phase: 'Failed' } }, { status: { phase: 'Failed' } }],
])('%s is healthy', (_, tasks, rest) => {
  expect(findingOf(tasks, rest)).toBeUndefined();
});

test.each([
  ['childrenEnded', { a: DONE }],
  ['unnoticed', { a: { pod: ENDED_POD }, b: { pod: RUNNING_POD } }],
  ['result', { a: DONE }, { incompleteResults: new Set([id('a')]) }],
  ['noPod', { a: {} }],
  ['shutdown', { a: { pod: RUNNING_POD } }, { spec: { shutdown: 'Terminate' } }],
  ['daemon', { a: { templateName: 'server', daemoned: true, pod: ENDED_POD } }],
  ['daemon', { a: { templateName: 'server', phase: 'Failed' } }],
  ['lock', { a: LOCKED }, { finishedHolder: () => 'old' }],
  ['leftOpen', { a: {} }, { status: { phase: 'Failed' } }],
])('finds %s', (kind, tasks, rest) => {
  expect(findingOf(tasks, rest)).toBe(kind);
});

describe.skipIf(NO_STUCK_SAMPLES)(`runs that the real Argo left stuck${NO_STUCK_SAMPLES || ''}`, () => {
  test.each([
    ['daemon-runs-out-of-retries', 'daemon', /daemon "monitor" died.*left "work" Running/],
    ['empty-loop-aggregate-reference', 'childrenEnded', /has ended/],
    ['failfast-over-retried-item', 'childrenEnded', /"work\(0:first\)"/],
    ['inner-dag-output-unresolvable', 'childrenEnded', /has ended/],
    ['retry-after-finished-fanout', 'noPod', /"tail" is Pending/],
    ['template-changes-mid-run', 'unnoticed', /"work" has ended.*"changes-mid-run"/],
    ['terminate-suspended-workflow', 'shutdown', /suspended/],
  ])('%s', (name, kind, cause) => {
    const { workflow, others } = stuckSample(name);
    const run = fromArgoWorkflow(workflow);
    const ended = { ...RUNNING_POD, endedMs: run.status.startedMs };
    const pods = others.filter((each) => each.kind === 'Pod' && each.status.phase !== 'Running');
    const evidence = {
      ...QUIET,
      nowMs: run.status.startedMs + HOUR_MS,
      pods: new Map(pods.map(({ metadata }) => [metadata.annotations[ANNOTATION.nodeId], ended])),
    };
    expect(diagnose(run, evidence)).toMatchObject({ kind, cause: expect.stringMatching(cause) });
  });
});
