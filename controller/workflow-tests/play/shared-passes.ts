// The engine is pure, so plays of one subject make the same passes until their scripts differ. Those are made once.
import type { Change, Decision } from '@/controller/engine/types';
import { getOrInsert } from '@/lib/base/maps';
import { NEW_STATUS, type Run } from '@/lib/model/run';
import { toTimestamp } from '@/lib/model/time';
import { NodeTree } from '@/lib/model/tree';
import type { Subject } from './subject';

/** Every state of a shared pass stays in memory, so a subject has only so many, and only of a small run. */
const MAX_SHARED_PASSES = 2000;
const MAX_SHARED_NODES = 500;

const bySubject = new WeakMap<Subject, SharedPasses>();

export class SharedPasses {
  private readonly firstRuns = new Map<number, Run>();
  private readonly decisions = new Map<Run, Map<string, Decision>>();
  private count = 0;

  private constructor(private readonly workflow: Subject['workflow']) {}

  static of(subject: Subject): SharedPasses {
    return getOrInsert(bySubject, subject, () => new SharedPasses(subject.workflow));
  }

  firstRun(startMs: number): Run {
    return getOrInsert(this.firstRuns, startMs, () => {
      const { metadata, spec } = this.workflow;
      const { name = '', namespace = '' } = metadata;
      const identity = { name, namespace, uid: '00000000-0000-4000-8000-000000000000', resourceVersion: '1' };
      const stored = { ...metadata, ...identity, creationTimestamp: toTimestamp(startMs) };
      return { metadata: stored, spec, frozen: {}, status: NEW_STATUS, nodes: NodeTree.empty };
    });
  }

  decision(run: Run, changes: readonly Change[], nowMs: number, decide: () => Decision): Decision {
    if (run.nodes.size > MAX_SHARED_NODES) return decide();
    const key = JSON.stringify([nowMs, changes]);
    const known = this.decisions.get(run)?.get(key);
    if (known || this.count >= MAX_SHARED_PASSES) return known ?? decide();
    this.count += 1;
    return getOrInsert(
      getOrInsert(this.decisions, run, () => new Map()),
      key,
      decide,
    );
  }
}
