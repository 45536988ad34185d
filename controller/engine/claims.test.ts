import { expect, test } from 'vitest';
import { workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';

const semaphores = [{ namespace: 'other', configMapKeyRef: { name: 'limits', key: 'jobs' } }];
const LOCKED = workflow({ suspend: {} }, [], { synchronization: { semaphores } });
const FAULT = "a semaphore needs a whole number under the key 'jobs' of the ConfigMap 'limits'";

test('a semaphore whose ConfigMap is missing says so', () => {
  expect(new Play(LOCKED).run.status.message).toBe(`${FAULT}, and there is no such ConfigMap or key; apply one`);
});

test('a limit that is no number is not quoted, since the submitter may have no right to read it', () => {
  const limits = { kind: 'ConfigMap', metadata: { name: 'limits' }, data: { jobs: 'private' } };
  expect(new Play(`${JSON.stringify(limits)}\n---\n${LOCKED}`).run.status.message).toBe(FAULT);
});
