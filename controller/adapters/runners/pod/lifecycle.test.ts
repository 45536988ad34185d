import { expect, test } from 'vitest';
import { podOf, shell, stepOf } from '@/testing/runners/pod';
import { initialState, nextEffect, transition } from './lifecycle';

const step = stepOf(shell('true'));
const built = podOf(step);
const pod = { ...built, metadata: { ...built.metadata, uid: 'pod-1', resourceVersion: '1' } };
const START = { type: 'start', step };
const SEEN = { type: 'podSeen', pod, isWatched: true };
const after = (...events) =>
  [...events.map((event) => (typeof event === 'string' ? { type: event } : event)), { type: 'assess' }].reduce(
    (state, event) => transition(state, event, 1000),
    initialState(step.attempt),
  );

test('a step that is stopped before its pod is asked for ends with no call to the API server', () => {
  const state = after(START, 'stop');
  expect([state.report.phase, nextEffect(state)]).toEqual(['Failed', undefined]);
});

test('a step that is stopped after a create with no answer looks for its pod', () => {
  const failed = { type: 'launchFailed', hold: { kind: 'api', detail: 'away' }, message: 'away', unanswered: true };
  expect(nextEffect(after(START, 'creating', failed, 'stop')).kind).toBe('locate');
});

test('a step that was seen before is looked for, and never created again', () => {
  const state = after({ type: 'start', step: { ...step, mustExist: true } });
  expect([state.launch.step, nextEffect(state).kind]).toEqual([undefined, 'locate']);
});

test('a stopped pod is ended once, and given up on after its grace period and half a minute', () => {
  expect(nextEffect(after(START, SEEN, 'stop')).kind).toBe('end');
  expect(nextEffect(after(START, SEEN, 'stop', 'endSent'))).toEqual({ kind: 'giveUp', atMs: 61_000 });
});

test('a final report never changes', () => {
  const refused = { type: 'launchFailed', message: 'no such field', unanswered: false };
  expect(after(START, refused, 'assess', SEEN).report).toMatchObject({ phase: 'Error', message: 'no such field' });
});
