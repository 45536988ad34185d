import { type Clock, sleep } from '@/controller/base/clock';
import type { Lease } from '@/controller/loop/election';
import { HeadwayError } from '@/lib/model/errors';

/** Argo's controller may hold the same Lease, under a pod's name. A pod's name has no underscore. */
const HEADWAY_IDENTITY = /_[0-9a-f]{8}$/;
/** A live holder renews the Lease at least twice in a third of its duration. */
const CHECKS = 5;
const CHECK_EVERY = 1 / 15;

/** Rejects if another Headway renews the Lease. One that crashed still holds it for a while, but renews nothing. */
export async function requireSingleReplica(lease: Lease, clock: Clock): Promise<void> {
  // The election logs why a Lease cannot be read.
  const read = (): ReturnType<Lease['read']> => lease.read().catch(() => undefined);
  const first = await read();
  if (!first || !HEADWAY_IDENTITY.test(first.holder)) return;
  for (let check = 0; check < CHECKS; check += 1) {
    await sleep(clock, first.durationMs * CHECK_EVERY);
    const latest = await read();
    if (latest?.holder !== first.holder) return;
    if (latest.version === first.version) continue;
    throw new HeadwayError(
      'Conflict',
      `another replica is running (${first.holder}), and each would keep its own history; run one replica, or set persistence.postgresql`,
    );
  }
}
