import { expect, it } from 'vitest';
import { fillLink } from './links';
import { formatRelative, formatSlot } from './time';

it.each([
  [-59_000, 'just now'],
  [500, 'just now'],
  [-61_000, '1m ago'],
  [-90_000_000, '1d ago'],
  [40_000, 'in 40s'],
  [130_000, 'in 2m'],
  [6_850_000, 'in 1h 54m'],
  [7_230_000, 'in 2h'],
])('a time %i ms from now reads "%s"', (offsetMs, words) => {
  expect(formatRelative(1e12 + offsetMs, 1e12)).toBe(words);
});

it("shows a slot in its schedule's zone, and says so if it must fall back to UTC", () => {
  const slotMs = Date.UTC(2026, 6, 1, 0, 30);
  expect(formatSlot(slotMs, 'Europe/Berlin')).toMatch(/1 Jul 20\d\d, 02:30 CEST$/);
  expect(formatSlot(slotMs, 'Mars/Olympus')).toMatch(/00:30 UTC$/);
});

it("fills in Argo's link variables, escaped", () => {
  const subject = {
    metadata: { name: 'etl' },
    status: { startedAt: '1970-01-01T00:00:01Z', finishedAt: null },
    workflow: { metadata: { labels: { 'example.com/team': 'a&b/c' } } },
  };
  const url =
    'https://logs/${metadata.name}?from=${status.startedAt}&ms=${status.startedAtEpoch}-${status.finishedAtEpoch}' +
    '&team=${workflow.metadata.labels.example.com/team}&none=${metadata.nothing}';
  expect(fillLink(url, subject, 5000)).toBe(
    'https://logs/etl?from=1970-01-01T00:00:01Z&ms=1000-5000&team=a%26b%2Fc&none=',
  );
});
