import { once } from 'node:events';
import { LRUCache } from 'lru-cache';
import { isPassing } from '@/controller/adapters/artifacts/stores/streams';
import { type Clock, withTimeout } from '@/controller/base/clock';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Cloud } from './clouds';

const TIMEOUT_MS = 30_000;
/** So that a login does not run out in the middle of a look-up. */
const MARGIN_MS = 2 * 60_000;
const MAX_REGISTRIES = 100;
/** Azure's errors run to a paragraph for each link of its chain. */
const MAX_REASON_LENGTH = 300;

/** This process's logins to the clouds' registries, each kept until it expires. */
export class CloudLogins {
  private readonly logins: LRUCache<string, string, Cloud>;

  constructor(clock: Clock) {
    this.logins = new LRUCache({
      max: MAX_REGISTRIES,
      ttlResolution: 0,
      perf: clock,
      ignoreFetchAbort: true,
      async fetchMethod(_registry, _stale, { context: cloud, options }) {
        // Not every SDK takes a signal.
        const login = await withTimeout(clock, TIMEOUT_MS, (signal) =>
          Promise.race([cloud.logIn(signal), rejectOn(signal)]),
        ).catch(explain);
        options.ttl = Math.max(1, Math.floor(login.expiresMs - MARGIN_MS - clock.now()));
        return login.credentials;
      },
    });
  }

  /** `user:password` in base64. Rejects with Unavailable if it may work later, else with Invalid. */
  get(registry: string, cloud: Cloud): Promise<string> {
    return this.logins.forceFetch(registry, { context: cloud });
  }

  forget(registry: string): void {
    this.logins.delete(registry);
  }
}

async function rejectOn(signal: AbortSignal): Promise<never> {
  await once(signal, 'abort');
  throw signal.reason;
}

function explain(cause: unknown): never {
  const message = messageOf(cause);
  // AWS answers 400 when it throttles.
  const mayPass = isPassing(cause) || /timed out|Throttling|network_error/.test(String(cause));
  const reason = message.replace(/\s+/g, ' ').slice(0, MAX_REASON_LENGTH).replace(/\.$/, '');
  throw new HeadwayError(mayPass ? 'Unavailable' : 'Invalid', reason, { cause });
}
