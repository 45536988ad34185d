// Follows what the dashboard's pages follow.
import { once, setMaxListeners } from 'node:events';
import { midnightsUpTo } from '@/lib/catalog/trends';
import { LIVE_PATH } from '@/lib/live/protocol';
import type { TopicName, TopicParams } from '@/lib/live/topics';
import type { ObjectKey } from '@/lib/model/objects';
import type { Client } from '@/testing/product/client';

/** One in so many never reads, as a tab that was put to sleep. */
const SILENT_EVERY = 5;
const STAY_MS = 30_000;
/** The server ends a stream at this age, which one that never reads cannot notice. */
const SILENT_STAY_MS = 600_000;

type Page = { [Name in TopicName]?: TopicParams<Name> };

function pagesAbout(run: ObjectKey): Page[] {
  const filter = { namespaces: [run.namespace] };
  return [
    { runs: { ...filter, limit: 50 }, runCounts: filter },
    { run, mergedLog: run },
    { runs: { ...filter, phases: ['Failed'], text: 'soak', limit: 50 }, runFacet: { ...filter, facet: 'label' } },
    { attention: {} },
    { crons: {}, templates: {}, locks: {} },
    { trends: { ...filter, midnightsMs: midnightsUpTo(Date.now(), 30) }, stepGrid: filter },
    { run, log: { ...run, nodeId: run.name } },
  ];
}

/** Each goes on to another page now and then. */
export function attachDashboards(api: Client, count: number, latest: () => string, signal: AbortSignal): void {
  function open(index: number, visit: AbortSignal): Promise<Response> {
    const pages = pagesAbout({ namespace: api.namespace, name: latest() });
    const page = { attentionCount: {}, ...pages[index % pages.length] };
    const subscriptions = Object.entries(page).map(([topic, params]) => ({ id: `tab.${topic}`, topic, params }));
    return api.fetch(LIVE_PATH, { method: 'POST', body: JSON.stringify(subscriptions), signal: visit });
  }

  async function browse(index: number): Promise<void> {
    const reads = index % SILENT_EVERY !== 0;
    for (let page = index; !signal.aborted; page++) {
      const visit = new AbortController();
      const reply = await open(page, visit.signal);
      if (!reply.ok) throw new Error(`the live stream answered ${reply.status}`);
      const leave = (): void => visit.abort();
      const timer = setTimeout(leave, reads ? STAY_MS * (1 + index / count) : SILENT_STAY_MS);
      signal.addEventListener('abort', leave, { signal: visit.signal });
      if (!reads) await once(visit.signal, 'abort');
      await reply.body?.pipeTo(new WritableStream()).catch((error) => visit.signal.aborted || Promise.reject(error));
      clearTimeout(timer);
      leave();
    }
  }

  setMaxListeners(0, signal);
  for (let index = 0; index < count; index++)
    void browse(index).catch((error) => signal.aborted || Promise.reject(error));
}
