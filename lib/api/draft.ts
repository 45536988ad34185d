import type { Blueprint } from '../catalog/entries';

/** Lines and columns count from 1. */
export interface DraftFault {
  readonly severity: 'error' | 'warning';
  readonly message: string;
  /** Such as `spec.templates[0].name`. */
  readonly field?: string;
  readonly line?: number;
  readonly column?: number;
}

export interface DraftObject {
  readonly kind: string;
  /** Unset when it will be generated. */
  readonly name?: string;
  readonly namespace: string;
  /** It would change a stored object of that name. */
  readonly replaces: boolean;
}

/** What the server makes of a text of manifests, without storing anything. */
export interface DraftReview {
  readonly faults: readonly DraftFault[];
  /** Empty while there are errors. */
  readonly objects: readonly DraftObject[];
  /** Of its workflow, or else of its last template or schedule. */
  readonly blueprint?: Blueprint;
}
