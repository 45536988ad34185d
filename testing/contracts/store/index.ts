import { describe } from 'vitest';
import { type OpenSubject, subjectPerTest } from '../../stores/subject';
import { describeObjects } from './objects';
import { describeRunLists } from './run-lists';
import { describeRuns } from './runs';

/** What every store must do. `open` gives a store and an empty namespace for each test, and the suite closes it. */
export function describeStoreContract(name: string, open: OpenSubject): void {
  describe(`${name} keeps the stores' contract`, () => {
    const subject = subjectPerTest(open);
    describeObjects(subject);
    describeRuns(subject);
    describeRunLists(subject);
  });
}
