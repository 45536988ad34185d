import type { Stored } from '@/lib/model/objects';
import { POD_EVENT, type Pod, type PodEvent } from '../../kubernetes/pod-kinds';
import { type DetailedHold, holdFromEvent } from './assess/holds';
import type { PodContext } from './context';

const FRESH_MS = 5000;
const ROUTINE_REASONS = ['Scheduled', 'FailedScheduling', 'Pulled', 'Created', 'Started', 'Killing'];
const FIELD_SELECTOR = ['involvedObject.kind=Pod', ...ROUTINE_REASONS.map((reason) => `reason!=${reason}`)].join();

/** The API server reads all of a namespace's events whichever are asked for, so its pods share one answer. */
export class PodEvents {
  private readonly listings = new Map<string, Promise<Stored<PodEvent>[]>>();

  constructor(private readonly context: PodContext) {}

  /** From the pod's latest event. It is only a hint, so an error gives none. */
  async holdOn({ metadata: { namespace, uid } }: Stored<Pod>): Promise<DetailedHold | undefined> {
    const events = await (this.listings.get(namespace) ?? this.list(namespace));
    return events
      .filter(({ involvedObject }) => involvedObject?.uid === uid)
      .sort((a, b) => Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion))
      .map(holdFromEvent)
      .findLast(Boolean);
  }

  private list(namespace: string): Promise<Stored<PodEvent>[]> {
    const { client, clock } = this.context;
    const listing = client
      .list(POD_EVENT, { namespace, fieldSelector: FIELD_SELECTOR })
      .then(({ items }) => items)
      .catch(() => [])
      .finally(() => clock.after(FRESH_MS, () => this.listings.delete(namespace)));
    this.listings.set(namespace, listing);
    return listing;
  }
}
