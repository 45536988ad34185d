import type { Run } from '@/lib/model/run';

/** Finds the runs that end the process, which would otherwise end each one that follows. */
export interface CrashGuard {
  /** Why the run must not be evaluated again, if it must not. A retry starts with a clean record. */
  verdictOn(run: Run): string | undefined;
  /** If the process dies of its own doing during `work`, which must not wait for anything, that counts against the run. */
  during<T>(run: Run, work: () => T): T;
  /** It has ended, or is gone. */
  forget(uid: string): void;
}
