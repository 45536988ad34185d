import { expect, test } from 'vitest';
import { Pulse } from './heartbeat';

function pulseAt() {
  const clock = { ms: 0, now: () => clock.ms };
  return { clock, pulse: new Pulse(clock) };
}

test('an idle controller is healthy, however long it has been idle', async () => {
  const { clock, pulse } = pulseAt();
  clock.ms = 1e9;
  expect([await pulse.alive(), await pulse.ready()]).toEqual([undefined, undefined]);
});

test('work that no pass follows fails both checks, until one does', async () => {
  const { clock, pulse } = pulseAt();
  pulse.expectPass();
  clock.ms = 61_000;
  expect(await pulse.alive()).toMatch(/no pass/);
  expect(await pulse.ready()).toMatch(/no pass/);
  pulse.record({});
  expect(await pulse.ready()).toBeUndefined();
});

test('passes that all fail make it unready but leave it alive, and one success mends that', async () => {
  const { clock, pulse } = pulseAt();
  pulse.record({ trouble: {} });
  clock.ms = 61_000;
  pulse.record({ trouble: {} });
  expect([await pulse.alive(), await pulse.ready()]).toEqual([undefined, expect.stringContaining('failed')]);
  pulse.record({});
  expect(await pulse.ready()).toBeUndefined();
});
