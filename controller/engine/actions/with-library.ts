import { LanguageError } from '@/lib/language/errors';
import { HeadwayError } from '@/lib/model/errors';
import type { PlannedStep } from '@/lib/model/retry';
import type { RunPatch } from '@/lib/model/run';
import type { TemplateLibrary } from '../library';
import { NodeFault, type Reference } from '../types';

export interface PlannedPatch {
  readonly patch: RunPatch;
  /** The preview, from the same reckoning as the patch. */
  readonly steps: readonly PlannedStep[];
}

/** As with `decide`, there is no result while objects are missing: read them, and ask again. */
export interface Provisional<T> {
  readonly missing: readonly Reference[];
  readonly result?: T;
}

/** For an action that reads templates or ConfigMaps. A fault in the manifest refuses the action. */
export function withLibrary<T>(library: TemplateLibrary, act: () => T): Provisional<T> {
  try {
    const result = act();
    const { missing } = library;
    return missing.length > 0 ? { missing } : { missing, result };
  } catch (error) {
    if (library.missing.length > 0) return { missing: library.missing };
    throw error instanceof NodeFault || error instanceof LanguageError
      ? new HeadwayError('Invalid', error.message)
      : error;
  }
}
