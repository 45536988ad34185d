import { expect, test } from 'vitest';
import { authored, keepingRecords } from './labels';

test("an author's annotations are shown and saved, ours included, and a controller's are kept as it wrote them", () => {
  const own = { 'headway.dev/runs-anywhere': 'true', 'headway.dev/accept': 'deadlock', team: 'data' };
  const recorded = { 'headway.dev/schedule-ledger': '{}', 'headway.dev/backfills': '[]' };
  const annotations = { ...own, ...recorded, 'kubectl.kubernetes.io/last-applied-configuration': '{}' };
  expect(authored(annotations)).toEqual(own);
  const wanted = { annotations: { team: 'ml', 'headway.dev/backfills': 'stale' } };
  expect(keepingRecords({ annotations }, wanted)).toEqual({ team: 'ml', ...recorded });
});
