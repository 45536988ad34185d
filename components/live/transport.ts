// Browsers allow six HTTP/1.1 connections to a host, so a stream for each tab would lock the seventh tab out.
import { HEARTBEAT, type Subscription } from '@/lib/live/protocol';
import { serverUrl } from '../ui/api';
import { LiveStream, type StreamNews } from './stream';

export interface Tab {
  /** Starts the id of each of its subscriptions, followed by a dot. */
  readonly id: string;
  readonly subscriptions: () => Subscription[];
  readonly hear: (news: StreamNews) => void;
}

/** To be called when the tab's subscriptions have changed. */
export type Announce = () => void;

type Call =
  | { readonly type: 'leading'; readonly leader: string }
  | { readonly type: 'seeking' }
  | { readonly type: 'wanting'; readonly leader: string; readonly tab: string; readonly wanted: Subscription[] };

type Relayed = StreamNews & { readonly leader: string };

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

function sharedName(purpose: string): string {
  return `headway-live-1:${serverUrl('/')}:${purpose}`;
}

/** The browser frees a lock when its tab closes, navigates or crashes; nothing else does. */
function holdForLife(name: string, onHeld: () => void): void {
  void navigator.locks.request(name, () => new Promise<never>(onHeld));
}

/** Whichever tab holds the leader's lock streams for all, itself included. */
function joinTabs(tab: Tab): Announce {
  const calls = new BroadcastChannel(sharedName('calls'));
  let leader: string | undefined;
  const announce = (): void => {
    if (leader) calls.postMessage({ type: 'wanting', leader, tab: tab.id, wanted: tab.subscriptions() } satisfies Call);
  };
  new BroadcastChannel(sharedName(tab.id)).onmessage = ({ data }: MessageEvent<Relayed>) => {
    // The new leader resumes from the cursors that it was told, so a former one's stragglers would come twice.
    if (data.leader === leader) tab.hear(data);
  };
  holdForLife(sharedName(tab.id), () => {
    calls.onmessage = ({ data }: MessageEvent<Call>) => {
      if (data.type !== 'leading' || data.leader === leader) return;
      leader = data.leader;
      announce();
    };
    calls.postMessage({ type: 'seeking' } satisfies Call);
    holdForLife(sharedName('leader'), () => lead(tab.id));
  });
  return announce;
}

function lead(leader: string): void {
  const calls = new BroadcastChannel(sharedName('calls'));
  const tabs = new Map<string, { inbox: BroadcastChannel; wanted: Subscription[] }>();
  const stream = new LiveStream((news) => {
    const owner = news.type === 'frame' && news.frame.event !== HEARTBEAT ? news.frame.event.split('.')[0] : undefined;
    for (const [id, { inbox }] of tabs) {
      if (owner === undefined || owner === id) inbox.postMessage({ ...news, leader } satisfies Relayed);
    }
  });
  const refollow = (): void => stream.follow([...tabs.values()].flatMap(({ wanted }) => wanted));
  const admit = (id: string): BroadcastChannel => {
    const inbox = new BroadcastChannel(sharedName(id));
    void navigator.locks.request(sharedName(id), () => {
      inbox.close();
      tabs.delete(id);
      refollow();
    });
    return inbox;
  };
  const proclaim = (): void => calls.postMessage({ type: 'leading', leader } satisfies Call);
  calls.onmessage = ({ data }: MessageEvent<Call>) => {
    if (data.type === 'seeking') proclaim();
    if (data.type !== 'wanting' || data.leader !== leader) return;
    tabs.set(data.tab, { inbox: tabs.get(data.tab)?.inbox ?? admit(data.tab), wanted: data.wanted });
    refollow();
  };
  proclaim();
}
