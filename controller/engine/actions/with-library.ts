import { type Work } from '@/lib/base/work';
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
    return provisional(library, act());
  } catch (error) {
    return refusal(library, error);
  }
}

export function* workWithLibrary<T>(library: TemplateLibrary, work: Work<T>): Work<Provisional<T>> {
  try {
    return provisional(library, yield* work);
  } catch (error) {
    return refusal(library, error);
  }
}

function provisional<T>({ missing }: TemplateLibrary, result: T): Provisional<T> {
  return missing.length > 0 ? { missing } : { missing, result };
}

function refusal({ missing }: TemplateLibrary, error: unknown): Provisional<never> {
  if (missing.length > 0) return { missing };
  throw error instanceof NodeFault || error instanceof LanguageError
    ? new HeadwayError('Invalid', error.message)
    : error;
}
