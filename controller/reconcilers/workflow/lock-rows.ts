// Between our claims and the rows of the lock database.

import type { LockRow, LockSnapshot } from '@/controller/ports/lock-database';
import { getOrInsert, groupBy } from '@/lib/base/maps';
import { TOP } from '@/lib/model/node';
import type { DatabaseLock, LockParty } from '@/lib/model/waits';
import type { Claimant, LockLimit, Rivals } from './lock-table';

const MAX_PRIORITY = 2 ** 31 - 1;

export function rowName({ type, namespace, name }: DatabaseLock): string {
  return `${type === 'mutex' ? 'mtx' : 'sem'}/${namespace}/${name}`;
}

export function rowKey({ lock, party }: LockRow): string {
  return JSON.stringify([lock, party]);
}

/** Nothing for the row of a run itself. */
export function runOfNodeRow({ party }: LockRow): string | undefined {
  return /^([^/]*\/[^/]*)\//.exec(party)?.[1];
}

export function rowOf(claimant: Claimant, lock: DatabaseLock, controller: string, held: boolean): LockRow {
  const { runKey, nodeId, priority, createdMs } = claimant;
  return {
    lock: rowName(lock),
    party: nodeId === TOP ? runKey : `${runKey}/${nodeId}`,
    controller,
    held,
    priority: Math.max(-MAX_PRIORITY, Math.min(Math.trunc(priority), MAX_PRIORITY)),
    // Argo's times are whole seconds, and it breaks a tie as it pleases. Each could then wait for the other for ever.
    timeMs: Math.floor(createdMs / 1000) * 1000 + 1,
  };
}

/** Every controller must come to the same order. */
function compareRows(a: LockRow, b: LockRow): number {
  return (
    b.priority - a.priority ||
    a.timeMs - b.timeMs ||
    Number(a.controller > b.controller) - Number(a.controller < b.controller)
  );
}

/** What one snapshot says of each lock. */
export class LockView {
  private readonly rowsByLock: ReadonlyMap<string, readonly LockRow[]>;
  private readonly limits = new Map<string, LockLimit>();

  /** `snapshot` has only the rows that no claim of ours stands for. */
  constructor(
    private readonly snapshot: LockSnapshot,
    private readonly controller: string,
  ) {
    this.rowsByLock = groupBy(snapshot.rows.toSorted(compareRows), ({ lock }) => lock);
  }

  limitOf(lock: DatabaseLock): LockLimit {
    return getOrInsert(this.limits, rowName(lock), () => ({ ...this.sizeOf(lock), rivals: this.rivalsOf(lock) }));
  }

  private sizeOf({ type, namespace, name }: DatabaseLock): LockLimit {
    const limit = type === 'mutex' ? 1 : this.snapshot.sizes.get(`${namespace}/${name}`);
    return limit === undefined
      ? { limit: 0, problem: `the lock database has no size for '${namespace}/${name}'` }
      : { limit };
  }

  private rivalsOf(lock: DatabaseLock): Rivals {
    const rows = this.rowsByLock.get(rowName(lock)) ?? [];
    // As in Argo, nobody waits behind a controller that has gone silent.
    const queue = rows.filter(({ held, controller }) => !held && this.snapshot.heartbeats.get(controller)?.isRecent);
    return {
      holders: rows.filter(({ held }) => held).map((row) => this.partyOf(row)),
      queue: queue.map((row) => this.partyOf(row)),
      ahead: (claimant) => {
        const own = rowOf(claimant, lock, this.controller, false);
        const place = queue.findIndex((row) => compareRows(row, own) >= 0);
        return place < 0 ? queue.length : place;
      },
    };
  }

  private partyOf({ party, controller }: LockRow): LockParty {
    const [namespace = '', workflow = '', nodeId] = party.split('/');
    return { namespace, workflow, nodeId, controller: controller === this.controller ? undefined : controller };
  }
}
