import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { parsePattern } from '../language/cron-pattern';
import { nextFirings, scheduleOf } from './schedule';
import { lastSlot, nextSlot } from './slots';
import { scheduleInWords } from './words';

const cron = (spec) => ({ metadata: { creationTimestamp: '2020-01-01T00:00:10Z' }, spec });

function firings(schedule, after, count, timezone) {
  const slots = nextFirings(cron({ schedules: [schedule].flat(), timezone }), Date.parse(after), count);
  return slots.map((ms) => new Date(ms).toISOString().replace(/(:00)?\.000Z$/, ''));
}

test.each([
  ['5/20 * * * *', ['2021-01-01T00:05', '2021-01-01T00:25', '2021-01-01T00:45', '2021-01-01T01:05']],
  ['0 9-17/4 ? * MON-fri', ['2021-01-01T09:00', '2021-01-01T13:00', '2021-01-01T17:00', '2021-01-04T09:00']],
  ['0 0 13 * 5', ['2021-01-08T00:00', '2021-01-13T00:00', '2021-01-15T00:00']],
  ['0 0 */20 * 1', ['2021-01-04T00:00', '2021-01-11T00:00', '2021-01-18T00:00', '2021-01-21T00:00']],
  ['0 0 29 feb *', ['2024-02-29T00:00', '2028-02-29T00:00']],
  ['@weekly', ['2021-01-03T00:00', '2021-01-10T00:00']],
  ['@every 1h30m', ['2021-01-01T00:00:10', '2021-01-01T01:30:10']],
  ['CRON_TZ=Asia/Kathmandu @daily', ['2021-01-01T18:15']],
  [
    ['0 6 * * *', '0 */6 * * *'],
    ['2021-01-01T06:00', '2021-01-01T12:00'],
  ],
])('%s', (schedule, expected) => {
  expect(firings(schedule, '2021-01-01T00:00Z', expected.length)).toEqual(expected);
});

test('a day that never comes has no slot', () => {
  expect(firings('0 0 30 2 *', '2021-01-01T00:00Z', 1, 'Europe/Paris')).toEqual([]);
});

test.each([
  ['0 0 30 2 *', 0],
  ['0 0 31 2,4,6,9,11 *', 0],
  ['0 0 29 2 *', 5],
  ['* * * 2 *', 5],
])('%s asks its time zone only a few times', (schedule, count) => {
  const asked = vi.spyOn(Intl.DateTimeFormat.prototype, 'format', 'get');
  expect(firings(schedule, '2021-03-01T00:00Z', 5, 'Europe/Lisbon')).toHaveLength(count);
  expect(asked.mock.calls.length).toBeLessThanOrEqual(count * 6);
  asked.mockRestore();
});

test('a day that never comes does not hide the day of the week beside it, or another schedule', () => {
  expect(firings('0 0 30 2 1', '2021-01-01T00:00Z', 1)).toEqual(['2021-02-01T00:00']);
  expect(firings(['0 0 30 2 *', '@daily'], '2021-01-01T00:00Z', 1)).toEqual(['2021-01-02T00:00']);
});

test("Argo 3's single `schedule` is read", () => {
  expect(nextFirings(cron({ schedule: '@hourly' }), 0, 1)).toEqual([3_600_000]);
});

describe('daylight saving', () => {
  test('a time that the clocks skip does not come', () => {
    expect(firings('0 2 * * *', '2020-03-07T12:00Z', 1, 'America/Los_Angeles')).toEqual(['2020-03-09T09:00']);
  });

  test('a time that they repeat comes twice', () => {
    expect(firings('59 1 * * *', '2020-11-01T00:00Z', 3, 'America/Los_Angeles')).toEqual([
      '2020-11-01T08:59',
      '2020-11-01T09:59',
      '2020-11-02T09:59',
    ]);
  });

  test('a weekly time that they repeat comes twice, from wherever the search starts', () => {
    for (let minutes = 0; minutes < 48 * 60; minutes += 10) {
      const after = new Date(Date.parse('2020-10-30T08:00Z') + minutes * 60_000).toISOString();
      expect(firings('30 1 * * 0', after, 2, 'America/Los_Angeles')).toEqual(['2020-11-01T08:30', '2020-11-01T09:30']);
    }
  });

  test('a day that a zone left out does not come', () => {
    expect(firings('0 12 30,31 12 *', '2011-06-01T00:00Z', 1, 'Pacific/Apia')).toEqual(['2011-12-30T22:00']);
  });

  test('no slot is leapt over, wherever and however the clocks shift', () => {
    const shifts = [
      ['America/Santiago', '2021-09-04'],
      ['America/Santiago', '2021-04-03'],
      ['Australia/Lord_Howe', '2021-10-02'],
      ['Antarctica/Troll', '2021-03-27'],
    ];
    for (const [timeZone, day] of shifts) {
      const format = new Intl.DateTimeFormat('en-GB', { timeZone, day: 'numeric', hour: 'numeric', minute: 'numeric' });
      const quarters = Array.from({ length: 4 * 72 }, (_, index) => Date.parse(day) + index * 900_000);
      const walls = quarters.map((ms) => format.format(ms).match(/\d+/g).map(Number));
      const firstMatch = fc.property(fc.constantFrom(...walls), (wall) => {
        const schedule = scheduleOf(cron({ schedules: [`${wall.toReversed().join(' ')} * *`] }), timeZone);
        expect(nextSlot(schedule, quarters[0] - 1)).toBe(
          quarters[walls.findIndex((each) => each.join() === wall.join())],
        );
      });
      fc.assert(firstMatch, { seed: 1, numRuns: 150 });
    }
  });
});

test('the last of millions of slots is found', () => {
  const schedule = scheduleOf(cron({ schedules: ['* * * * *'] }), 'Europe/Paris');
  expect(lastSlot(schedule, 0, Date.parse('2021-01-01T00:00:59Z'))).toBe(Date.parse('2021-01-01T00:00Z'));
});

test.each([
  ['* * * *', /five fields/],
  ['0 * * * * *', /five fields/],
  ['60 * * * *', /minute must be from 0 to 59, not '60'/],
  ['* * * * 7', /day of the week must be from 0 to 6/],
  ['* * L * *', /day of the month must be/],
  ['*/0 * * * *', /not a range/],
  ['5-1 * * * *', /not a range/],
  ['1,,2 * * * *', /not a range/],
  ['@often', /use one of @yearly/],
  ['@every day', /takes a duration/],
  ['CRON_TZ=Mars/Olympus * * * * *', /unknown time zone/],
])('%s is refused', (text, message) => {
  expect(() => parsePattern(text, '')).toThrow(message);
});

test.each([
  ['30 2 * * 1-5', 'At 02:30, Monday through Friday'],
  ['@hourly', 'Every hour'],
  ['@every 90s', 'Every 1m 30s'],
  ['CRON_TZ=Asia/Tokyo 0 9 ? * *', 'At 09:00 (Asia/Tokyo)'],
  ['nonsense', 'nonsense'],
])('%s in words', (text, words) => {
  expect(scheduleInWords(text)).toBe(words);
});
