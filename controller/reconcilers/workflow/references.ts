import type { Clock } from '@/controller/base/clock';
import type { Log } from '@/controller/base/log';
import { inSlices } from '@/controller/base/slices';
import { deciding, type decide as productionDecide } from '@/controller/engine/decide';
import { templateReference } from '@/controller/engine/library';
import {
  type Change,
  type Decision,
  type MemoEntry,
  type Reference,
  type Referenced,
  type References,
  referenceKey,
  type Settings,
} from '@/controller/engine/types';
import { isPersistent } from '@/controller/loop/commit';
import type { CrashGuard } from '@/controller/ports/crashes';
import type { ObjectStore, Store } from '@/controller/ports/store';
import { groupBy } from '@/lib/base/maps';
import { hasCode } from '@/lib/model/errors';
import { CONFIG_MAP, templateKind } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { Run } from '@/lib/model/run';

export interface DecideDependencies {
  readonly store: Store;
  readonly clock: Clock;
  readonly settings: Settings;
  readonly crashGuard?: CrashGuard;
  /** The simulator wraps the engine, to check each of its passes. */
  readonly decide?: typeof productionDecide;
}

async function read(objects: ObjectStore, { kind, ...key }: Reference, rejections: number): Promise<Referenced> {
  try {
    if (kind === 'ConfigMap') return (await objects.get(CONFIG_MAP, key)) ?? null;
    return (await objects.get(templateKind(kind !== 'WorkflowTemplate'), key)) ?? null;
  } catch (error) {
    // Trying for ever would hold up all else in the run, its results and its terminate included.
    if (hasCode(error, 'Forbidden') && isPersistent(rejections)) return { refusal: error.message };
    throw error;
  }
}

/** The engine does no I/O: it returns the references that it lacks, and is called again once they are loaded. */
export async function withReferences<T extends Pick<Decision, 'missing'>>(
  objects: ObjectStore,
  call: (references: References) => T | Promise<T>,
  { expected = [], rejections = 0 }: { expected?: readonly Reference[]; rejections?: number } = {},
): Promise<T> {
  const references = new Map<string, Referenced>();
  for (let missing = expected; ; ) {
    await Promise.all(
      missing.map(async (each) => references.set(referenceKey(each), await read(objects, each, rejections))),
    );
    const answer = await call(references);
    if (answer.missing.length === 0) return answer;
    missing = answer.missing;
  }
}

export function decideWithReferences(
  { store, clock, settings, decide, crashGuard }: DecideDependencies,
  run: Run,
  changes: readonly Change[],
  rejections: number,
): Promise<Decision> {
  const checkedEachPass = settings.templateReferencing === 'Secure' ? run.spec.workflowTemplateRef : undefined;
  const expected = checkedEachPass && [templateReference(run.metadata.namespace, checkedEachPass)];
  // One time for every round: a name may depend on it, and would then be a new one to read each time.
  const nowMs = clock.now();
  const call = (references: References): Decision | Promise<Decision> =>
    decide?.(run, changes, nowMs, { settings, references }) ??
    inSlices(
      deciding(run, changes, nowMs, { settings, references }),
      clock,
      crashGuard && ((slice) => crashGuard.during(run, slice)),
    );
  return withReferences(store.objects, call, { expected, rejections });
}

/** A memoization entry that the store rejects only slows a later run, so it must not block this one. */
export async function saveMemos(
  objects: ObjectStore,
  namespace: string,
  memos: readonly MemoEntry[],
  log: Log,
): Promise<void> {
  for (const [name, group] of groupBy(memos, ({ cacheName }) => cacheName)) {
    const entries = Object.fromEntries(group.map(({ key, text }) => [key, text]));
    try {
      const cache = await objects.get(CONFIG_MAP, { namespace, name });
      const metadata = { namespace, name, labels: { [LABEL.configMapType]: 'Cache' } };
      if (cache) await objects.update(CONFIG_MAP, { ...cache, data: { ...cache.data, ...entries } });
      else await objects.create(CONFIG_MAP, { metadata, data: entries });
    } catch (error) {
      if (!hasCode(error, 'TooLarge', 'Invalid', 'Forbidden')) throw error;
      log.warn({ namespace, cache: name, error: error.message }, 'a result could not be memoized');
    }
  }
}
