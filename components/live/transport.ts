// Browsers allow six HTTP/1.1 connections to a host, so a stream for each tab would lock the seventh tab out.
import { HEARTBEAT, type Subscription } from '@/lib/live/protocol';
import { contend, isLeader, sharedName, showPresence, whenGone } from './election';
import { LiveStream, type StreamNews } from './stream';

export interface Tab {
  /** Starts the id of each of its subscriptions, followed by a dot. */
  readonly id: string;
  readonly subscriptions: () => Subscription[];
  readonly hear: (news: StreamNews) => void;
}

/** To be called when the tab's subscriptions have changed. */
export type Announce = () => void;

/** A `term` names one spell of one tab as the leader. */
type TabMessage =
  | { readonly type: 'leading'; readonly term: string; readonly tab: string }
  | { readonly type: 'seeking' }
  | { readonly type: 'wanting'; readonly term: string; readonly tab: string; readonly wanted: Subscription[] };

type Relayed = StreamNews & { readonly term: string };

export function connect(tab: Tab): Announce {
  // Web Locks exist only on HTTPS and on loopback addresses.
  return 'locks' in navigator ? joinTabs(tab) : streamAlone(tab);
}

/** A stream of the tab's own, let go while the tab is hidden. */
function streamAlone(tab: Tab): Announce {
  const stream = new LiveStream(tab.hear);
  const announce = (): void => (document.hidden ? stream.close() : stream.follow(tab.subscriptions()));
  document.addEventListener('visibilitychange', announce);
  announce();
  return announce;
}

/** One tab, the leader, streams for all, itself included. */
function joinTabs(tab: Tab): Announce {
  const calls = new BroadcastChannel(sharedName('calls'));
  let term: string | undefined;
  const announce = (): void => {
    if (term)
      calls.postMessage({ type: 'wanting', term, tab: tab.id, wanted: tab.subscriptions() } satisfies TabMessage);
  };
  new BroadcastChannel(sharedName(tab.id)).onmessage = ({ data }: MessageEvent<Relayed>) => {
    // A new leader resumes from the cursors that it was told, so a former one's stragglers would come twice.
    if (data.term === term) tab.hear(data);
  };
  showPresence(tab.id, () => {
    calls.onmessage = async ({ data }: MessageEvent<TabMessage>) => {
      // A former leader's call can arrive after its successor's.
      if (data.type !== 'leading' || !(await isLeader(data.tab)) || data.term === term) return;
      term = data.term;
      announce();
    };
    calls.postMessage({ type: 'seeking' } satisfies TabMessage);
    contend((deposed) => lead(tab.id, deposed));
  });
  return announce;
}

function lead(ownId: string, deposed: AbortSignal): void {
  const term = crypto.randomUUID();
  const calls = new BroadcastChannel(sharedName('calls'));
  const tabs = new Map<string, { inbox: BroadcastChannel; wanted: Subscription[] }>();
  const stream = new LiveStream((news) => {
    const owner = news.type === 'frame' && news.frame.event !== HEARTBEAT ? news.frame.event.split('.')[0] : undefined;
    for (const [id, { inbox }] of tabs) {
      if (owner === undefined || owner === id) inbox.postMessage({ ...news, term } satisfies Relayed);
    }
  });
  const refollow = (): void => stream.follow([...tabs.values()].flatMap(({ wanted }) => wanted));
  const admit = (id: string): BroadcastChannel => {
    const inbox = new BroadcastChannel(sharedName(id));
    whenGone(id, deposed, () => {
      inbox.close();
      tabs.delete(id);
      refollow();
    });
    return inbox;
  };
  const proclaim = (): void => calls.postMessage({ type: 'leading', term, tab: ownId } satisfies TabMessage);
  calls.onmessage = ({ data }: MessageEvent<TabMessage>) => {
    if (data.type === 'seeking') proclaim();
    if (data.type !== 'wanting' || data.term !== term) return;
    tabs.set(data.tab, { inbox: tabs.get(data.tab)?.inbox ?? admit(data.tab), wanted: data.wanted });
    refollow();
  };
  deposed.addEventListener('abort', () => {
    for (const each of [stream, calls, ...[...tabs.values()].map(({ inbox }) => inbox)]) each.close();
  });
  proclaim();
}
