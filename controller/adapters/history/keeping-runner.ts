import type { Runner } from '@/controller/ports/runner';
import type { Catalog } from './merged-runs';

/** The runner as the workflow controller should have it: a run that passes into the history keeps its files. */
export function keepingHistoryFiles(runner: Runner, catalog: Pick<Catalog, 'keeps'>): Runner {
  return {
    start: (step) => runner.start(step),
    stop: (attempt) => runner.stop(attempt),
    release: (attempt) => runner.release(attempt),
    finishRun: (run) => runner.finishRun(run),
    forgetRun: async (run) => runner.forgetRun(run, { keepFiles: await catalog.keeps(run.uid) }),
    unfinishedRuns: (ownerKind) => runner.unfinishedRuns(ownerKind),
    onReport: (listener) => runner.onReport(listener),
    close: () => runner.close(),
  };
}
