import { sha256 } from '@/controller/base/digest';
import type { AttentionChange } from '@/controller/ports/attention';
import type { Concern, Episode } from '@/lib/attention/concern';
import { clearingNotice, type Delivery, type Notice, newDelivery, openingNotice } from '@/lib/attention/notice';
import { groupBy } from '@/lib/base/maps';
import { sameData } from '@/lib/model/json';
import { runMatcher } from '@/lib/model/run-filter';
import type { RunSummary } from '@/lib/model/summary';
import { parseQuery } from '@/lib/query/parse';
import type { MonitorParts } from './parts';

export function shortHash(text: string): string {
  return sha256(text, 24);
}

/** What a message needs beyond the concern. Neither is asked for unless a receiver wants its kind. */
export interface Details {
  readonly summary: () => RunSummary;
  readonly lines?: (concern: Concern) => Promise<readonly string[]>;
}

/** What one pass does to the episodes, and the messages that follow from it. */
export class EpisodeChanges {
  private readonly bySubject: Map<string, Episode[]>;
  private readonly written = new Map<string, Episode>();
  private readonly clearedIds = new Set<string>();
  private readonly deliveries: Delivery[] = [];

  constructor(
    stored: readonly Episode[],
    private readonly parts: Pick<MonitorParts, 'receivers' | 'baseUrl'>,
    private readonly nowMs: number,
  ) {
    this.bySubject = groupBy(stored, ({ uid }) => uid);
  }

  get change(): Required<Pick<AttentionChange, 'episodes' | 'clearedIds' | 'deliveries'>> {
    return { episodes: [...this.written.values()], clearedIds: [...this.clearedIds], deliveries: this.deliveries };
  }

  get isEmpty(): boolean {
    return this.written.size + this.clearedIds.size === 0;
  }

  all(): Episode[] {
    return [...this.bySubject.values()].flat();
  }

  of(uid: string): readonly Episode[] {
    return this.bySubject.get(uid) ?? [];
  }

  /** Opens an episode for the concern, or brings the words of the open one up to date. */
  async raise(concern: Concern & Pick<Episode, 'work'>, details: Details): Promise<void> {
    const open = this.of(concern.uid).find(({ key }) => key === concern.key);
    if (open) {
      const updated = { ...open, ...concern, sinceMs: open.sinceMs };
      if (!sameData(open, updated)) this.put(updated);
      return;
    }
    const receivers = this.parts.receivers
      .filter(({ events }) => events.includes(concern.kind))
      .filter(({ match }) => !match || runMatcher(parseQuery(match, this.nowMs).filter)(details.summary()))
      .map(({ name }) => name);
    // Whoever finds the same trouble, before a crash or after it, gives it the same id.
    const episode = { ...concern, id: shortHash(`${concern.key}/${concern.sinceMs}`), openedMs: this.nowMs, receivers };
    this.put(episode);
    if (receivers.length === 0) return;
    this.tell(episode, openingNotice(episode, (await details.lines?.(concern)) ?? [], this.parts.baseUrl));
  }

  /** Without a reason, nobody is told. */
  clear(episode: Episode, reason?: string): void {
    this.bySubject.set(
      episode.uid,
      this.of(episode.uid).filter(({ id }) => id !== episode.id),
    );
    this.written.delete(episode.id);
    this.clearedIds.add(episode.id);
    if (reason) this.tell(episode, clearingNotice(episode, reason, this.parts.baseUrl, this.nowMs));
  }

  private put(episode: Episode): void {
    this.bySubject.set(episode.uid, [...this.of(episode.uid).filter(({ id }) => id !== episode.id), episode]);
    this.written.set(episode.id, episode);
    this.clearedIds.delete(episode.id);
  }

  private tell({ receivers = [] }: Episode, notice: Notice): void {
    for (const receiver of receivers.filter((each) => this.parts.receivers.some(({ name }) => name === each))) {
      this.deliveries.push(newDelivery(receiver, notice, this.nowMs));
    }
  }
}
