import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formatDuration, goDurationNs, parseDurationMs } from './duration';
import { sprintf } from './printf';
import { strftime } from './strftime';
import { formatTime, RFC3339_NANO } from './time-layout';
import { parseTime } from './time-parse';

test.each([
  [5, 5000],
  ['5', 5000],
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
  ['-2ms', -2],
])('the duration %s is %d ms', (value, ms) => expect(parseDurationMs(value)).toBe(ms));

test.each(['', '1d', '1.5', 's', '1 s', '9999999999h'])('%j is no duration', (text) =>
  expect(() => parseDurationMs(text)).toThrow('not a duration'),
);

test('a printed duration reads back the same', () => {
  const durations = fc.bigInt({ min: -(2n ** 63n) + 1n, max: 2n ** 63n - 1n });
  fc.assert(
    fc.property(durations, (ns) => goDurationNs(formatDuration(ns)) === ns),
    { seed: 1 },
  );
});

test('a printed time reads back the same, in any zone', () => {
  const moments = fc.bigInt({ min: 0n, max: 4n * 10n ** 18n });
  const zones = fc.constantFrom('UTC', 'Asia/Kolkata', 'America/St_Johns');
  fc.assert(
    fc.property(
      moments,
      zones,
      (ns, zone) => parseTime(RFC3339_NANO, formatTime(RFC3339_NANO, { ns, zone }))?.ns === ns,
    ),
    { seed: 1 },
  );
});

test.each([
  ['user%02X', [10], 'user0A'],
  ['%05d|%-4d|%+d|%4d', [-42, 7, 7, 7], '-0042|7   |+7|   7'],
  ['%#x %o %b %c', [255, 8, 5, 65], '0xff 10 101 A'],
  ['%.2f %e %v', [1.5, 1234.5, 0.5], '1.50 1.234500e+03 0.5'],
  ['%s %q %v 100%%', ['a', 'b"', true], 'a "b\\"" true 100%'],
  ['%s', [1], '%!s(int=1)'],
  ['%d %d', [1], '1 %!d(MISSING)'],
  ['item', [1], 'item%!(EXTRA int=1)'],
])('sprintf %s', (format, args, text) => expect(sprintf(format, ...args)).toBe(text));

test('strftime formats in UTC', () => {
  const ms = Date.UTC(2024, 1, 9, 15, 4, 5, 60);
  expect(strftime('%Y-%m-%d %H:%M:%S%L %a %B %I%p %Z %z %s %% %q', ms)).toBe(
    '2024-02-09 15:04:05.060 Fri February 03PM UTC +0000 1707491045 % %q',
  );
});

// As GNU date prints them.
test.each([
  [
    Date.UTC(2021, 0, 3, 0, 4, 5),
    '20 Sun Jan  3 00:04:05 2021 01/03/21  3 2021-01-03 2020 20 Jan 003  0 12 am 00:04 12:04:05 AM 00:04:05 01 7 53 00 0 00:04:05 01/03/21',
  ],
  [
    Date.UTC(2024, 11, 30, 15, 0, 0),
    '20 Mon Dec 30 15:00:00 2024 12/30/24 30 2024-12-30 2025 25 Dec 365 15  3 pm 15:00 03:00:00 PM 15:00:00 52 1 01 53 1 15:00:00 12/30/24',
  ],
])('strftime has the letters that Argo lacks', (ms, text) => {
  expect(strftime('%C %c %D %e %F %G %g %h %j %k %l %P %R %r %T %U %u %V %W %w %X %x', ms)).toBe(text);
});
