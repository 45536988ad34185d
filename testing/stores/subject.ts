import { afterEach, beforeEach, expect, vi } from 'vitest';
import type { Store } from '@/controller/ports/store';
import type { ErrorCode } from '@/lib/model/errors';

export interface Subject {
  readonly store: Store;
  readonly namespace: string;
}

export type OpenSubject = () => Promise<Subject>;

/** Gives the subject of the test that is running. */
export function subjectPerTest(open: OpenSubject): () => Subject {
  let subject: Subject;
  beforeEach(async () => {
    subject = await open();
  });
  afterEach(() => subject.store.close());
  return () => subject;
}

/** For what a store may learn from a watch, and so a little later. */
export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

export async function expectFailure(call: Promise<unknown>, code: ErrorCode): Promise<void> {
  await expect(call).rejects.toMatchObject({ name: 'HeadwayError', code });
}
