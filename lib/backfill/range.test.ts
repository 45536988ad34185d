import { expect, test } from 'vitest';
import { scheduleOf } from '../cron/schedule';
import { rangeZoneOf, slotsInRange } from './range';

const NOW_MS = Date.UTC(2026, 11, 30, 12);

function slots(schedule, timezone, from, to = from) {
  const cron = { metadata: {}, spec: { schedules: [schedule], timezone } };
  const found = slotsInRange(scheduleOf(cron), { from, to }, rangeZoneOf(cron), NOW_MS);
  return found.map((ms) => new Date(ms).toISOString().slice(5, 16));
}

test("both days count, in the schedule's zone", () => {
  expect(slots('0 0 * * *', 'Asia/Tokyo', '2026-12-01', '2026-12-02')).toEqual(['11-30T15:00', '12-01T15:00']);
  expect(slots('59 23 * * *', 'America/New_York', '2026-12-01')).toEqual(['12-02T04:59']);
  expect(slots('CRON_TZ=Asia/Tokyo 0 0 * * *', undefined, '2026-12-01')).toEqual(['11-30T15:00']);
});

test('a range may name minutes, and both of those count', () => {
  expect(slots('*/30 * * * *', 'UTC', '2026-12-01T06:30', '2026-12-01T07:00')).toEqual(['12-01T06:30', '12-01T07:00']);
});

test.each([
  ['Europe/Berlin', '2026-03-29', 23],
  ['Europe/Berlin', '2026-10-25', 25],
  // Its clocks skip midnight itself.
  ['America/Santiago', '2026-09-05', 24],
  ['America/Santiago', '2026-09-06', 23],
])('in %s, %s has %i hourly slots', (zone, day, count) => {
  expect(slots('0 * * * *', zone, day)).toHaveLength(count);
});

test('slots that are still to come are left to the schedule', () => {
  expect(slots('0 9,18 * * *', 'UTC', '2026-12-30', '2027-01-05')).toEqual(['12-30T09:00']);
});

test.each([
  ['2026-02-30', '2026-03-02', 'from: "2026-02-30" is not a date'],
  ['2026-12-01', 'tomorrow', 'to: "tomorrow" is not a date'],
  ['1969-12-01', '1969-12-02', 'before 1971'],
  ['2026-12-02', '2026-12-01', 'before it starts'],
  ['2027-01-01', '2027-01-02', 'no slot from 2027-01-01 to 2027-01-02 that has come yet'],
  ['1971-01-01', '2026-12-01', 'at most 2,000 slots'],
])('%s to %s is refused', (from, to, message) => {
  expect(() => slots('0 * * * *', 'UTC', from, to)).toThrow(message);
});
