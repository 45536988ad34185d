// Browsers allow six HTTP/1.1 connections to a host, so a stream for each tab would lock the seventh tab out.
import { HEARTBEAT, type Subscription } from '@/lib/live/protocol';
import { electLeader, holdPresenceLock, isLeader, onTabClosed, sharedName } from './election';
import { LiveStream, type StreamEvent } from './stream';

export interface Tab {
  /** Starts the id of each of its subscriptions, followed by a dot. */
  readonly id: string;
  readonly subscriptions: () => Subscription[];
  readonly onEvent: (event: StreamEvent) => void;
}

/** To be called when the tab's subscriptions have changed. */
export type SyncSubscriptions = () => void;

/** A `term` identifies one period of one tab's leadership. */
type TabMessage =
  | { readonly type: 'leading'; readonly term: string; readonly tab: string }
  | { readonly type: 'seeking' }
  | { readonly type: 'wanting'; readonly term: string; readonly tab: string; readonly wanted: Subscription[] };

type Relayed = StreamEvent & { readonly term: string };

export function connect(tab: Tab): SyncSubscriptions {
  // Web Locks exist only on HTTPS and on loopback addresses.
  return 'locks' in navigator ? joinTabs(tab) : streamAlone(tab);
}

/** A stream for this tab alone, closed while the tab is hidden. */
function streamAlone(tab: Tab): SyncSubscriptions {
  const stream = new LiveStream(tab.onEvent);
  const syncSubscriptions = (): void => (document.hidden ? stream.close() : stream.follow(tab.subscriptions()));
  document.addEventListener('visibilitychange', syncSubscriptions);
  syncSubscriptions();
  return syncSubscriptions;
}

/** One tab, the leader, streams for all, itself included. */
function joinTabs(tab: Tab): SyncSubscriptions {
  const channel = new BroadcastChannel(sharedName('calls'));
  let term: string | undefined;
  const syncSubscriptions = (): void => {
    if (term)
      channel.postMessage({ type: 'wanting', term, tab: tab.id, wanted: tab.subscriptions() } satisfies TabMessage);
  };
  new BroadcastChannel(sharedName(tab.id)).onmessage = ({ data }: MessageEvent<Relayed>) => {
    // A new leader resumes from the cursors that it was sent, so late frames from the old leader would be duplicates.
    if (data.term === term) tab.onEvent(data);
  };
  holdPresenceLock(tab.id, () => {
    channel.onmessage = async ({ data }: MessageEvent<TabMessage>) => {
      // A former leader's announcement can arrive after its successor's.
      if (data.type !== 'leading' || !(await isLeader(data.tab)) || data.term === term) return;
      term = data.term;
      syncSubscriptions();
    };
    channel.postMessage({ type: 'seeking' } satisfies TabMessage);
    electLeader((leadershipLost) => lead(tab.id, leadershipLost));
  });
  return syncSubscriptions;
}

function lead(ownId: string, leadershipLost: AbortSignal): void {
  const term = crypto.randomUUID();
  const channel = new BroadcastChannel(sharedName('calls'));
  const tabs = new Map<string, { inbox: BroadcastChannel; wanted: Subscription[] }>();
  const stream = new LiveStream((event) => {
    const owner =
      event.type === 'frame' && event.frame.event !== HEARTBEAT ? event.frame.event.split('.')[0] : undefined;
    for (const [id, { inbox }] of tabs) {
      if (owner === undefined || owner === id) inbox.postMessage({ ...event, term } satisfies Relayed);
    }
  });
  const resubscribe = (): void => stream.follow([...tabs.values()].flatMap(({ wanted }) => wanted));
  const addTab = (id: string): BroadcastChannel => {
    const inbox = new BroadcastChannel(sharedName(id));
    onTabClosed(id, leadershipLost, () => {
      inbox.close();
      tabs.delete(id);
      resubscribe();
    });
    return inbox;
  };
  const announceLeader = (): void => channel.postMessage({ type: 'leading', term, tab: ownId } satisfies TabMessage);
  channel.onmessage = ({ data }: MessageEvent<TabMessage>) => {
    if (data.type === 'seeking') announceLeader();
    if (data.type !== 'wanting' || data.term !== term) return;
    tabs.set(data.tab, { inbox: tabs.get(data.tab)?.inbox ?? addTab(data.tab), wanted: data.wanted });
    resubscribe();
  };
  leadershipLost.addEventListener('abort', () => {
    for (const each of [stream, channel, ...[...tabs.values()].map(({ inbox }) => inbox)]) each.close();
  });
  announceLeader();
}
