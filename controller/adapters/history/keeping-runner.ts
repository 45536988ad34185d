import type { AllRuns } from '@/controller/ports/all-runs';
import type { Runner } from '@/controller/ports/runner';

/** The runner as the workflow controller should have it: a run that passes into the history keeps its files. */
export function keepingHistoryFiles(runner: Runner, allRuns: Pick<AllRuns, 'keeps'>): Runner {
  return {
    start: (step) => runner.start(step),
    stop: (attempt) => runner.stop(attempt),
    release: (attempt) => runner.release(attempt),
    finishRun: (run) => runner.finishRun(run),
    forgetRun: async (run) => runner.forgetRun(run, { keepFiles: await allRuns.keeps(run.uid) }),
    unfinishedRuns: (ownerKind) => runner.unfinishedRuns(ownerKind),
    onReport: (listener) => runner.onReport(listener),
    close: () => runner.close(),
  };
}
