import { describe, expect, test } from 'vitest';
import { podOf, shell, stepOf } from '@/testing/runners/pod';
import { assess, expectationsOf } from './assess';
import { holdFromEvent } from './holds';

const AT = '2026-01-01T00:00:00Z';
const OUT = { outputs: { parameters: [{ name: 'out', globalName: 'g', valueFrom: { path: '/out' } }] } };
const SIDECAR = { sidecars: [{ name: 'side', image: 'x', command: ['x'] }] };

const running = (name, ready = true) => ({ name, ready, state: { running: { startedAt: AT } } });
const waiting = (name, reason, message) => ({ name, state: { waiting: { reason, message } } });
const ended = (name, exitCode, more) => ({
  name,
  state: { terminated: { exitCode, startedAt: AT, finishedAt: AT, ...more } },
});
const ran = (exitCode, more) => ({ startedMs: 1000, finishedMs: 31_000, exitCode, ...more });

function resultOf(containers, outputs, more) {
  const labels = { 'workflows.argoproj.io/report-outputs-completed': String(outputs !== undefined) };
  const annotations = containers && { 'headway.dev/containers': JSON.stringify(containers) };
  return { metadata: { labels, annotations }, outputs, ...more };
}

function report({ template = shell('x'), status, deleted, node = 'node-1', edit = (pod) => pod, ...seen }) {
  const step = stepOf(template);
  const { metadata, spec } = podOf(step);
  const pod = edit({
    metadata: { ...metadata, deletionTimestamp: deleted && AT },
    spec: { ...spec, nodeName: node },
    status,
  });
  return assess({ attempt: step.attempt, expects: expectationsOf(step), pod, ...seen });
}

describe("the shim's word, before the kubelet's", () => {
  const status = { phase: 'Pending' };

  test('starts a step, with its progress', () => {
    const result = resultOf({ main: { startedMs: 1000 } }, undefined, { progress: '1/4' });
    expect(report({ status, result })).toMatchObject({
      phase: 'Running',
      runningMs: 1000,
      progress: { done: 1, total: 4 },
    });
  });

  test('ends it, with its outputs', () => {
    const result = resultOf({ main: ran(0) }, { parameters: [{ name: 'out', value: '7' }], result: '' });
    expect(report({ template: shell('x', OUT), status, result })).toMatchObject({
      phase: 'Succeeded',
      finishedMs: 31_000,
      resourcesDuration: { cpu: 3, memory: 30 },
      outputs: { parameters: [{ name: 'out', globalName: 'g', value: '7' }], result: '', exitCode: '0' },
    });
  });

  test.each([
    [ran(2), '', 'Failed', 'main: Error (exit code 2)'],
    [ran(2, { message: 'why' }), 'no output', 'Failed', 'main: Error (exit code 2): why'],
    [ran(0), 'no output', 'Error', 'no output'],
  ])('%j with the trouble "%s" is %s', (main, trouble, phase, message) => {
    expect(report({ status, result: resultOf({ main }, {}, { message: trouble }) })).toMatchObject({ phase, message });
  });

  test('ends nothing while the report is partial', () => {
    expect(report({ status, result: resultOf({ main: ran(0) }) }).phase).toBe('Running');
  });

  test.each([ran(137), ran(0, { signalled: true })])('%j waits for the reason, unless we stopped it', (main) => {
    const result = resultOf({ main }, {});
    expect(report({ status, result }).phase).toBe('Running');
    expect(report({ status, result, isStopping: true }).phase).not.toBe('Running');
  });

  test('stands though the pod is deleted afterwards', () => {
    expect(report({ status, result: resultOf({ main: ran(0) }, {}), deleted: true }).phase).toBe('Succeeded');
  });

  test('may be nonsense, since a step can write its own', () => {
    const result = resultOf({ main: null }, { parameters: [null, 3], artifacts: 'x', result: 5 }, { progress: 7 });
    expect(report({ status, result }).phase).toBe('Pending');
  });
});

describe('a pod that has ended', () => {
  const succeeded = (more) => ({ phase: 'Succeeded', containerStatuses: [ended('main', 0, more)] });

  test('needs no result if the step has no outputs', () => {
    expect(report({ status: succeeded() })).toMatchObject({ phase: 'Succeeded', outputs: { exitCode: '0' } });
    expect(report({ status: { phase: 'Succeeded' } })).toMatchObject({
      phase: 'Succeeded',
      outputs: { exitCode: '0' },
    });
  });

  test('otherwise waits for one, until it is certain that none will come', () => {
    const seen = { template: shell('x', OUT), status: succeeded() };
    expect(report(seen)).toMatchObject({ phase: 'Running', hold: { kind: 'outputs' } });
    expect(report({ ...seen, resultSought: true })).toMatchObject({
      phase: 'Error',
      message: expect.stringContaining('workflowtaskresults'),
    });
  });

  test('may carry its report in the termination message', () => {
    const told = { containers: { main: ran(0) }, outputs: { parameters: [{ name: 'out', value: '7' }] } };
    const status = succeeded({ message: `headway:${JSON.stringify(told)}` });
    expect(report({ template: shell('x', OUT), status }).outputs.parameters[0].value).toBe('7');
  });

  const failed = (containerStatuses, more) => ({ phase: 'Failed', containerStatuses, ...more });
  const disrupted = [{ type: 'DisruptionTarget', status: 'True', message: 'preempted' }];
  test.each([
    [
      'ran out of memory',
      { status: failed([ended('main', 137, { reason: 'OOMKilled' })]) },
      'Failed',
      'main: OOMKilled (exit code 137)',
    ],
    ['was evicted', { status: failed([ended('main', 137)], { message: 'Low on disk' }) }, 'Failed', 'Low on disk'],
    ['was deleted', { status: failed([ended('main', 143)]), deleted: true }, 'Error', 'pod deleted'],
    [
      'was preempted',
      { status: failed([], { conditions: disrupted }), deleted: true },
      'Error',
      'pod deleted: preempted',
    ],
    ['vanished', { status: { phase: 'Running' }, isGone: true }, 'Error', 'pod deleted'],
    ['was deleted before it had a node', { node: '', deleted: true }, 'Error', 'pod deleted'],
    [
      'was deleted, and exited with 0',
      { status: succeeded(), deleted: true, result: resultOf({ main: ran(0, { signalled: true }) }, {}) },
      'Error',
      'pod deleted',
    ],
    [
      'could not load its inputs',
      { status: failed([], { initContainerStatuses: [ended('init', 64, { message: 'no key' })] }) },
      'Error',
      'init: Error (exit code 64): no key',
    ],
    [
      'failed in an init container',
      { status: failed([], { initContainerStatuses: [ended('init', 0), ended('own', 1)] }) },
      'Failed',
      'own: Error (exit code 1)',
    ],
    [
      'is on a lost node',
      { status: { phase: 'Running' }, isStopping: true, isOverdue: true },
      'Error',
      'node node-1 did not confirm that the pod has ended',
    ],
    [
      'names no image',
      { status: { containerStatuses: [waiting('main', 'InvalidImageName', 'bad')] } },
      'Error',
      'InvalidImageName: bad',
    ],
  ])('that %s', (_, seen, phase, message) => {
    expect(report(seen)).toMatchObject({ phase, message });
  });

  test.each([
    [143, 0, 'Succeeded'],
    [1, 0, 'Failed'],
    [0, 137, 'Error'],
  ])('whose sidecar exits with %i and whose wait with %i is %s', (side, wait, phase) => {
    const status = failed([ended('main', 0), ended('side', side), ended('wait', wait)]);
    expect(report({ template: shell('x', SIDECAR), status, resultSought: true }).phase).toBe(phase);
  });

  test('is not kept open by a container that a webhook added', () => {
    const edit = (pod) => ({ ...pod, spec: { ...pod.spec, containers: [...pod.spec.containers, { name: 'mesh' }] } });
    const status = { phase: 'Running', containerStatuses: [ended('main', 0), running('mesh')] };
    expect(report({ edit, status }).phase).toBe('Succeeded');
  });

  test("that Argo started ends by its status, with its executor's outputs", () => {
    const containers = [{ name: 'wait' }, { name: 'main', command: ['/var/run/argo/argoexec', 'emissary'] }];
    const seen = {
      template: shell('x', OUT),
      edit: (pod) => ({ ...pod, spec: { containers } }),
      result: resultOf(undefined, { parameters: [{ name: 'out', value: '7' }] }),
    };
    const status = (wait) => ({ phase: 'Running', containerStatuses: [ended('main', 0), wait] });
    expect(report({ ...seen, status: status(running('wait')) }).phase).toBe('Running');
    expect(report({ ...seen, status: status(ended('wait', 0)) })).toMatchObject({
      phase: 'Succeeded',
      outputs: { parameters: [{ value: '7' }] },
    });
  });
});

describe('a pod that waits says for what', () => {
  const unscheduled = (message) => ({
    conditions: [{ type: 'PodScheduled', status: 'False', reason: 'Unschedulable', message }],
  });

  test.each([
    [unscheduled('Insufficient cpu'), 'scheduling', 'Unschedulable: Insufficient cpu'],
    [unscheduled('unbound PersistentVolumeClaims'), 'volume', 'Unschedulable: unbound PersistentVolumeClaims'],
    [{ containerStatuses: [waiting('main', 'ImagePullBackOff', 'x')] }, 'image', 'ImagePullBackOff: x'],
    [
      { containerStatuses: [waiting('main', 'CreateContainerConfigError', 'x')] },
      'config',
      'CreateContainerConfigError: x',
    ],
    [{ initContainerStatuses: [running('own')] }, 'inputs', 'Init container own is running'],
  ])('%j', (status, kind, detail) => {
    expect(report({ status })).toMatchObject({ phase: 'Pending', hold: { kind, detail } });
  });

  test('by its latest event', () => {
    const mount = { type: 'Warning', reason: 'FailedMount', message: 'no secret' };
    expect(holdFromEvent(mount)).toEqual({ kind: 'volume', detail: 'FailedMount: no secret' });
    expect(holdFromEvent({ type: 'Normal', reason: 'AddedInterface' })).toBeUndefined();
    for (const reason of ['MissingClusterDNS', 'DNSConfigForming', 'FailedToRetrieveImagePullSecret']) {
      expect(holdFromEvent({ type: 'Warning', reason })).toBeUndefined();
    }
  });

  test('a daemon, until it is ready', () => {
    const daemon = (ready) =>
      report({
        template: shell('x', { daemon: true }),
        status: { phase: 'Running', podIP: '10.0.0.9', containerStatuses: [running('main', ready)] },
      });
    expect(daemon(false).hold.kind).toBe('readiness');
    expect(daemon(true)).toMatchObject({ ready: true, ip: '10.0.0.9' });
  });
});

test("a set reports each member, and fails for the first member's reason", () => {
  const containers = ['main', 'a'].map((name) => ({ name, image: 'x', command: ['x'] }));
  const seen = {
    template: { containerSet: { containers } },
    status: { containerStatuses: [running('main'), running('a')] },
  };
  expect(report({ ...seen, result: resultOf({ a: { startedMs: 1 }, main: {} }) }).containers).toMatchObject({
    a: { phase: 'Running' },
    main: { phase: 'Pending' },
  });
  const result = resultOf({ a: ran(3), main: { exitCode: 64, message: 'dependency' } }, {});
  expect(report({ ...seen, result })).toMatchObject({
    phase: 'Failed',
    message: 'a: Error (exit code 3)',
    containers: { a: { phase: 'Failed' }, main: { phase: 'Error' } },
  });
});

test("a step whose init container fails has that container's exit code", () => {
  const status = { phase: 'Failed', initContainerStatuses: [ended('init', 0), ended('own', 7)] };
  expect(report({ status }).outputs).toEqual({ exitCode: '7' });
});
