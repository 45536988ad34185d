import { expect, test } from 'vitest';
import { foldRun, LOADING_RUN } from '@/lib/live/run-changes';
import { TOP } from '@/lib/model/node';
import { NodeTree } from '@/lib/model/tree';
import { RunJournal } from './run-journal';

const METADATA = { namespace: 'ml', name: 'train', uid: 'one' };
const STEP = { id: 'step', name: 'step', type: 'Pod', parentId: TOP, role: 'child', index: 0, startedMs: 0 };
const at = (done, atMs) => ({ done, total: 10, atMs });

function runWith(fields) {
  const nodes = NodeTree.of([{ ...STEP, phase: 'Running', epoch: 0, ...fields }]);
  return { metadata: METADATA, spec: {}, frozen: {}, status: { phase: 'Running', epoch: 0 }, nodes };
}

function setUp() {
  const journal = new RunJournal(runWith({}), undefined);
  let [followed, cursor] = [LOADING_RUN, undefined];
  /** What a reader who follows and one who arrives now both see. */
  const shown = () => {
    const update = journal.since(cursor);
    if (update) [followed, cursor] = [foldRun(followed, update.message), update.cursor];
    const { progress } = followed.nodes.get('step');
    expect(foldRun(LOADING_RUN, journal.since(undefined).message).nodes.get('step').progress).toEqual(progress);
    return progress?.done;
  };
  shown();
  return {
    report: (progress, attempt) => {
      journal.recordProgress({ attempt: { run: METADATA, nodeId: 'step', epoch: 0, ...attempt }, progress });
      return shown();
    },
    write: (fields) => {
      journal.recordWrite(runWith(fields), ['step']);
      return shown();
    },
  };
}

test('progress shows before it is stored, and a write that was on its way does not take it back', () => {
  const { report, write } = setUp();
  expect([report(at(1, 100)), report(at(2, 200))]).toEqual([1, 2]);
  expect([write({ progress: at(1, 150) }), write({ progress: at(2, 250) })]).toEqual([2, 2]);
  expect(write({ progress: at(3, 180) })).toBe(3);
});

test.each([
  ['later progress, as from another leader', { progress: at(7, 300) }, 7],
  ["the step's end", { phase: 'Failed', progress: at(1, 50) }, 1],
  ['a retry', { epoch: 1 }, undefined],
])('unstored progress gives way to %s', (_, fields, done) => {
  const { report, write } = setUp();
  report(at(5, 200));
  expect(write(fields)).toBe(done);
});

test('progress of another attempt or run is not shown', () => {
  const { report } = setUp();
  expect(report(at(5, 200), { epoch: 1 })).toBeUndefined();
  expect(report(at(5, 200), { run: { ...METADATA, uid: 'two' } })).toBeUndefined();
});
