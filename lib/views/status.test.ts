import { expect, test } from 'vitest';
import type { RunNode } from '../model/node';
import { nodeStatus, runStatus } from './status';

const approval = { kind: 'person', reason: 'approval', sinceMs: 0 } as const;
const slot = { kind: 'slot', scope: 'workflow', limit: 1, sinceMs: 0 } as const;

test.each([
  [{ phase: 'Running', shutdown: 'Terminate' }, 'Terminating…'],
  [{ phase: 'Failed', shutdown: 'Terminate' }, 'Terminated'],
  [{ phase: 'Succeeded', shutdown: 'Stop' }, 'Succeeded'],
  [{ phase: 'Running', waiting: { wait: approval, nodeId: 'a' } }, 'Needs approval'],
  [{ phase: 'Running', waiting: { wait: slot, nodeId: 'a' } }, 'Running'],
  [{ phase: 'Running', waiting: { wait: slot, nodeId: 'a' }, idle: true }, 'Waiting'],
  [{ phase: 'Pending' }, 'Waiting'],
] as const)('a run that is %j reads %s', (run, label) => {
  expect(runStatus({ suspended: false, ...run }).label).toBe(label);
});

test.each([
  [{ phase: 'Failed', interrupted: true }, 'Stopped'],
  [{ phase: 'Running', waits: [approval] }, 'Needs approval'],
  [{ phase: 'Pending', waits: [slot] }, 'Waiting'],
  [{ phase: 'Running', waits: [slot, { kind: 'children', sinceMs: 0 }] }, 'Running'],
  [{ phase: 'Running', daemoned: true }, 'Serving'],
])('a node that is %j reads %s', (node, label) => {
  expect(nodeStatus(node as RunNode).label).toBe(label);
});
