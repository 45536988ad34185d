import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { NO_STUCK_SAMPLES, STUCK_SAMPLES, stuckSample } from '@/testing/cluster/stuck-samples';
import { nodeIdOf } from '../names';
import { hasLog, TOP } from '../node';
import { NEW_STATUS } from '../run';
import { toArgoWorkflow } from '../to-argo';
import { fromArgoWorkflow } from '.';

const metadata = {
  namespace: 'ns',
  name: 'wf',
  uid: 'u',
  resourceVersion: '1',
  creationTimestamp: '2030-01-01T00:00:00Z',
};
const id = (name) => nodeIdOf('wf', name);

function read(rows, { spec = {}, status = {} } = {}) {
  const nodes = rows.map(([name, type, boundary, more]) => [
    id(name),
    { id: id(name), name, type, phase: 'Running', boundaryID: boundary && id(boundary), ...more },
  ]);
  return fromArgoWorkflow({
    metadata,
    spec,
    status: { phase: 'Running', ...status, nodes: Object.fromEntries(nodes) },
  });
}

function outline({ nodes }) {
  return [...nodes.descendants(TOP)].map(
    (node) => `${' '.repeat([...nodes.ancestors(node)].length)}${node.name} ${node.type} ${node.role} ${node.index}`,
  );
}

test('an object that kubectl made is a new run', () => {
  expect(fromArgoWorkflow({ metadata, spec: {} }).status).toBe(NEW_STATUS);
});

test('names give containment, roles and order, and a loop of steps gets a TaskGroup', () => {
  const steps = [[{ name: 'onExit' }, { name: 'each', withItems: ['a.b', 'c', 'd'] }]];
  const run = read(
    [
      ['wf.onExit', 'Pod'],
      ['wf[0].each(1:c)', 'Retry', 'wf'],
      ['wf[0].each(1:c)(0)', 'Pod', 'wf'],
      ['wf[0].each(0:a.b).hooks.running', 'Pod', 'wf'],
      ['wf[0].each(0:a.b)', 'Pod', 'wf'],
      ['wf[0].onExit', 'Pod', 'wf'],
      ['wf[0].onExit.main', 'Container', 'wf[0].onExit'],
      ['wf[0]', 'StepGroup', 'wf'],
      ['wf', 'Steps', undefined, { templateName: 'main' }],
    ],
    { spec: { templates: [{ name: 'main', steps }] } },
  );
  expect(outline(run)).toEqual([
    'wf Steps child 0',
    ' wf[0] StepGroup child 0',
    '  wf[0].onExit Pod child 0',
    '   wf[0].onExit.main Container child 0',
    '  wf[0].each TaskGroup child 1',
    '   wf[0].each(0:a.b) Pod child 0',
    '   wf[0].each(0:a.b).hooks.running Pod hook 0',
    '   wf[0].each(1:c) Retry child 1',
    '    wf[0].each(1:c)(0) Pod attempt 0',
    'wf.onExit Pod hook 0',
  ]);
  expect(run.nodes.named('wf[0].each')).toMatchObject({ declared: 3, call: 'each', displayName: 'each' });
  expect(run.nodes.named('wf[0].each(1:c)(0)').call).toBe('each');
});

test('waits are worked out from phases, messages and locks', () => {
  const startedAt = '2030-01-01T00:01:00Z';
  const run = read(
    [
      ['wf', 'DAG'],
      ['wf.pull', 'Pod', 'wf', { phase: 'Pending', message: 'ImagePullBackOff: no such image' }],
      ['wf.locked', 'Pod', 'wf', { phase: 'Pending', synchronizationStatus: { waiting: 'ns/ConfigMap/cm/k' } }],
      ['wf.holder', 'Pod', 'wf'],
      ['wf.ask', 'Suspend', 'wf'],
      ['wf.nap', 'Suspend', 'wf', { templateName: 'nap', startedAt }],
      ['wf.again', 'Retry', 'wf', { message: 'Backoff for 1 minute 5 seconds' }],
      ['wf.again(0)', 'Pod', 'wf', { phase: 'Failed', finishedAt: startedAt }],
    ],
    {
      spec: { suspend: true, templates: [{ name: 'nap', suspend: { duration: '2m' } }] },
      status: {
        synchronization: { mutex: { holding: [{ mutex: 'ns/Mutex/m', holder: `ns/wf/${id('wf.holder')}` }] } },
      },
    },
  );
  const waitOf = (name) => run.nodes.named(`wf.${name}`).waits[0];
  expect(waitOf('pull')).toMatchObject({ kind: 'step', hold: { kind: 'image' } });
  expect(waitOf('locked')).toMatchObject({ kind: 'lock', locks: [{ kind: 'semaphore', name: 'cm', key: 'k' }] });
  expect(waitOf('ask')).toMatchObject({ kind: 'person', reason: 'approval' });
  expect(waitOf('nap')).toMatchObject({ kind: 'timer', untilMs: Date.parse(startedAt) + 120_000 });
  expect(waitOf('again')).toMatchObject({ reason: 'backoff', retry: 1, untilMs: Date.parse(startedAt) + 65_000 });
  expect(run.nodes.named('wf.holder').claim).toMatchObject({ held: true, locks: [{ kind: 'mutex', name: 'm' }] });
  expect(run.status.waits).toMatchObject([{ kind: 'person', reason: 'resume' }]);
});

test('whatever the object holds, a tree comes out in which every node can be reached', () => {
  const junk = fc.jsonValue({ maxDepth: 2 });
  const or = (...values) => fc.oneof({ arbitrary: fc.constantFrom(...values), weight: 4 }, junk);
  const suffixes = fc.array(fc.constantFrom('.a', '[0]', '(0)', '(1:x)', '.onExit', '.hooks.h'), { maxLength: 3 });
  const node = fc.record({
    name: suffixes.map((parts) => `wf${parts.join('')}`),
    type: or('Pod', 'Steps', 'StepGroup', 'DAG', 'TaskGroup', 'Retry', 'Suspend'),
    phase: or('Running', 'Failed'),
    boundaryID: or('wf', 'a', 'b'),
    templateName: or('main'),
    startedAt: junk,
    outputs: junk,
  });
  const call = fc.record({ name: or('a'), depends: junk, dependencies: junk, withSequence: junk, inline: junk });
  const calls = fc.oneof(junk, fc.array(call, { maxLength: 2 }));
  const template = fc.record({
    name: or('main'),
    steps: fc.oneof(junk, fc.array(calls, { maxLength: 2 })),
    dag: fc.record({ tasks: calls }),
    suspend: fc.record({ duration: junk }),
    retryStrategy: junk,
  });
  const workflow = fc.record({
    spec: fc.oneof(junk, fc.record({ templates: fc.oneof(junk, fc.array(template, { maxLength: 2 })) })),
    status: fc.oneof(
      junk,
      fc.record({
        phase: or('Running'),
        synchronization: junk,
        nodes: fc.dictionary(fc.constantFrom('wf', 'a', 'b', 'c', 'd', ''), fc.oneof(node, node, junk)),
      }),
    ),
  });
  fc.assert(
    fc.property(workflow, (object) => {
      const { nodes } = fromArgoWorkflow({ metadata, ...object });
      expect([...nodes.descendants(TOP)]).toHaveLength(nodes.size);
    }),
    { seed: 1, numRuns: 500 },
  );
});

describe.skipIf(NO_STUCK_SAMPLES)(`objects that Argo wrote${NO_STUCK_SAMPLES || ''}`, () => {
  test.each(STUCK_SAMPLES)('%s keeps its nodes on the way there and back', (name) => {
    const { workflow } = stuckSample(name);
    const essentials = ({ status }) =>
      Object.fromEntries(
        Object.values(status.nodes).map((node) => [
          node.id,
          [node.name, node.type, node.phase, node.boundaryID, node.startedAt, node.finishedAt, node.outputs],
        ]),
      );
    const back = toArgoWorkflow(fromArgoWorkflow(workflow));
    expect(essentials(back)).toEqual(essentials(workflow));
    expect(back.status.artifactRepositoryRef).toEqual(workflow.status.artifactRepositoryRef);
  });

  test('a task follows what it depends on, also where Argo has left the edge out', () => {
    const { nodes, metadata } = fromArgoWorkflow(stuckSample('failfast-over-retried-item').workflow);
    expect(nodes.named(`${metadata.name}.report`).after).toEqual([nodes.named(`${metadata.name}.batch`).id]);
  });
});

test("a plugin step of Argo's has no pod or log, and waits for what its plugin says", () => {
  // Argo stamps an end on it with every reply.
  const more = { message: 'job started', finishedAt: '2030-01-01T00:00:01Z' };
  const node = read([['wf', 'Plugin', undefined, more]]).nodes.get(id('wf'));
  expect([hasLog(node), node.finishedMs]).toEqual([false, undefined]);
  expect(node.waits).toMatchObject([{ state: 'running', hold: { kind: 'pluginTask', detail: 'job started' } }]);
});
