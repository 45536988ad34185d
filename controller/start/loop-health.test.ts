import { expect, test } from 'vitest';
import { LoopHealth } from './loop-health';

function pulseAt() {
  const clock = { ms: 0, now: () => clock.ms };
  return { clock, heartbeat: new LoopHealth(clock) };
}

test('an idle controller is healthy, however long it has been idle', async () => {
  const { clock, heartbeat } = pulseAt();
  clock.ms = 1e9;
  expect([await heartbeat.alive(), await heartbeat.ready()]).toEqual([undefined, undefined]);
});

test('work that no pass follows fails both checks, until one does', async () => {
  const { clock, heartbeat } = pulseAt();
  heartbeat.expectPass();
  clock.ms = 61_000;
  expect(await heartbeat.alive()).toMatch(/no pass/);
  expect(await heartbeat.ready()).toMatch(/no pass/);
  heartbeat.record({});
  expect(await heartbeat.ready()).toBeUndefined();
});

test('passes that all fail make it unready but leave it alive, and one success mends that', async () => {
  const { clock, heartbeat } = pulseAt();
  heartbeat.record({ retryState: {} });
  clock.ms = 61_000;
  heartbeat.record({ retryState: {} });
  expect([await heartbeat.alive(), await heartbeat.ready()]).toEqual([undefined, expect.stringContaining('failed')]);
  heartbeat.record({});
  expect(await heartbeat.ready()).toBeUndefined();
});
