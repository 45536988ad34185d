import type { StringMap } from './objects';
import type { RunPhase } from './phases';
import type { RunSummary } from './summary';

/** Which runs to list. Every field that is given must hold. */
export interface RunFilter {
  /** Any of these; all namespaces when absent. */
  readonly namespaces?: readonly string[];
  /** Any of these. */
  readonly phases?: readonly RunPhase[];
  readonly name?: string;
  readonly namePrefix?: string;
  /** Any of these. */
  readonly uids?: readonly string[];
  /** In Kubernetes' syntax. */
  readonly labelSelector?: string;
  /** It uses any of these: `namespaced/<name>`, `cluster/<name>`, or a name in either scope. */
  readonly templates?: readonly string[];
  readonly parameters?: StringMap;
  /** At that time or later. */
  readonly createdAfterMs?: number;
  readonly createdBeforeMs?: number;
  /** It was under way at that time or later. */
  readonly activeAfterMs?: number;
  /** An open run counts with the time that it has taken by `nowMs`. */
  readonly duration?: { readonly overMs?: number; readonly underMs?: number; readonly nowMs: number };
  readonly finishedBeforeMs?: number;
  readonly expiresBeforeMs?: number;
  /** Words that must each occur, in any case, in the name, title, template, message or a parameter's value. */
  readonly text?: string;
}

export const SORT_KEYS = ['status', 'name', 'started', 'duration'] as const;

export interface RunOrder {
  readonly by: (typeof SORT_KEYS)[number];
  readonly descending: boolean;
}

export interface RunQuery extends RunFilter {
  /** Without it, and among equals, the newest comes first. */
  readonly order?: RunOrder;
  readonly limit: number;
  /** `next` of the page before. */
  readonly cursor?: string;
}

export interface RunPage {
  readonly runs: readonly RunSummary[];
  readonly next?: string;
}

export type PhaseCounts = Readonly<Record<RunPhase, number>>;

/** What runs can be counted by. A label or a parameter is counted as `key=value`. */
export const FACETS = ['namespace', 'template', 'label', 'parameter'] as const;
export type Facet = (typeof FACETS)[number];
export type FacetCounts = ReadonlyMap<string, number>;
