// Which tabs exist, and which of them leads. The browser frees a tab's locks when it closes, navigates or crashes.
import { serverUrl } from '../ui/api';

/** The number changes with the messages between tabs, so that tabs of two releases ignore each other. */
export function sharedName(purpose: string): string {
  return `headway-live-1:${serverUrl('/')}:${purpose}`;
}

/** Holds a lock in the tab's name for as long as it lives. */
export function holdPresenceLock(tabId: string, onAcquired: () => void): void {
  void navigator.locks.request(sharedName(tabId), () => new Promise<never>(onAcquired));
}

export function onTabClosed(tabId: string, signal: AbortSignal, onGone: () => void): void {
  navigator.locks.request(sharedName(tabId), { signal }, () => signal.aborted || onGone()).catch(ignoreAbort);
}

export async function isLeader(tabId: string): Promise<boolean> {
  const { held = [] } = await navigator.locks.query();
  const holderOf = (purpose: string): string | undefined =>
    held.find(({ name }) => name === sharedName(purpose))?.clientId;
  return holderOf('leader') !== undefined && holderOf('leader') === holderOf(tabId);
}

/**
 * Calls `lead` each time that this tab becomes the leader. A tab that is shown takes the lead at once, because
 * browsers slow hidden tabs down and phones stop them. The others queue, to take over when the leader goes.
 */
export function electLeader(lead: (leadershipLost: AbortSignal) => void): void {
  /** Unset while leading. */
  let queuedRequest: AbortController | undefined;

  function request(steal: boolean): void {
    const place = new AbortController();
    const term = new AbortController();
    queuedRequest = steal ? undefined : place;
    const hold = (): Promise<never> =>
      new Promise(() => {
        if (term.signal.aborted || place.signal.aborted) return;
        queuedRequest = undefined;
        lead(term.signal);
      });
    navigator.locks.request(sharedName('leader'), steal ? { steal } : { signal: place.signal }, hold).catch((error) => {
      ignoreAbort(error);
      term.abort();
      if (!place.signal.aborted) request(false);
    });
  }

  document.addEventListener('visibilitychange', () => {
    if (document.hidden || !queuedRequest) return;
    queuedRequest.abort();
    request(true);
  });
  request(!document.hidden);
}

function ignoreAbort(error: unknown): void {
  if (!(error instanceof DOMException && error.name === 'AbortError')) throw error;
}
