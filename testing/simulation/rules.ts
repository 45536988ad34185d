/** What Headway must never do. A planted bug shows that each can be caught. */
export const RULES = [
  'no-engine-error',
  'done-or-waiting',
  'ended-means-ended',
  'results-stand',
  'dependencies-first',
  'nothing-starts-when-held',
  'parallelism',
  'retry-limit',
  'tallies-add-up',
  'lock-limit',
  'facts-first',
  'cached-equals-scratch',
  'one-process-per-attempt',
  'intent-before-action',
  'stored-before-released',
  'actions-are-total',
  'bounded-work',
  'every-run-ends',
  'nothing-is-left',
  'rest-is-final',
  'faults-change-no-outcome',
  'continued-equals-fresh',
  'a-slot-runs-once',
  'forbid-forbids',
  'every-slot-is-accounted-for',
  'a-run-is-counted-once',
  'every-action-ends',
] as const;

/** The last two mean that the simulation itself is set up wrongly. */
export type Rule = (typeof RULES)[number] | 'valid-manifests' | 'controller-starts';

export interface Breach {
  /** Two runs fail alike if they breach the same one. */
  readonly rule: Rule;
  readonly detail: string;
}
