import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import type { Facet, FacetCounts, PhaseCounts, RunFilter, RunPage, RunQuery } from '@/lib/model/run-query';

export interface HistoryScope {
  /** Only the runs whose objects are gone, or with `false` only those that still have one. */
  readonly historical?: boolean;
}

/** The runs that have ended, by uid, whether or not their objects still exist. Argo calls it the archive. */
export interface History {
  has(uid: string): Promise<boolean>;
  get(uid: string): Promise<Run | undefined>;
  retiredNodes(uid: string): Promise<RunNode[]>;
  list(query: RunQuery & HistoryScope): Promise<RunPage>;
  count(filter: RunFilter & HistoryScope): Promise<PhaseCounts>;
  countBy(facet: Facet, filter: RunFilter & HistoryScope): Promise<FacetCounts>;
  /** Leaves the run's object alone, if it has one. An unknown uid is no error. */
  delete(uid: string): Promise<void>;
}
