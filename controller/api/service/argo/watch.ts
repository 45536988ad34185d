import { Mailbox } from '@/controller/base/mailbox';
import { parseProjection } from '@/lib/api/fields';
import { HeadwayError } from '@/lib/model/errors';
import { inNamespaces } from '@/lib/model/run-filter';
import { authorise } from '../authorise';
import type { Context } from '../context';
import type { LazyReply } from '../lazy-reply';
import { type Query, type RunSelection, runSelection, wholeNumber } from './list-options';
import { resolveAlias, selectedRuns } from './run-lists';
import { type RunVersion, WatchRounds } from './watch-rounds';
import { type WatchEventType, wantsNodes, watchEvent } from './wire-form';

/** A client that does not read would otherwise keep every run in memory that has changed since. */
const MAX_UNREAD_RUNS = 10_000;
/** Small events go out together, in one write. */
const NODES_PER_BATCH = 100;

/** The present state, and then changes. Those that come faster than the client reads are merged. */
export async function watchWorkflows(
  context: Context,
  { namespace, query }: { namespace: string; query: Query },
  signal: AbortSignal,
): Promise<AsyncIterable<LazyReply[]>> {
  const selection = await watchedRuns(context, namespace, query);
  const { namespaces, name } = selection.filter;
  await authorise(context, { verb: 'watch', resource: 'workflows', namespace: namespaces?.[0] ?? '', name });
  const seenVersion = wholeNumber(query, 'listOptions.resourceVersion') ?? 0;
  const projection = parseProjection(query.fields, 'result.object.');
  const { runs } = context.store;
  /** By uid. */
  const sentVersions = new Map<string, number>();
  const unread = new Map<string, RunVersion>();
  const notifications = new Mailbox<true>(signal);
  let isTooFarBehind = false;

  async function* initialEvents(): AsyncGenerator<LazyReply[]> {
    for await (const summary of selectedRuns(runs, selection)) {
      const run = Number(summary.resourceVersion) <= seenVersion ? undefined : await runs.get(summary);
      sentVersions.set(summary.uid, Number((run?.metadata ?? summary).resourceVersion));
      if (run) yield [watchEvent(seenVersion ? 'MODIFIED' : 'ADDED', run, projection)];
    }
  }

  function typeOf({ run, summary }: RunVersion): WatchEventType | undefined {
    const { uid, resourceVersion } = run.metadata;
    const sent = sentVersions.get(uid);
    // The present state was read from the store, which is ahead of the rounds.
    if (summary && sent !== undefined && Number(resourceVersion) < sent) return undefined;
    if (!summary || !selection.matches(summary)) return sentVersions.delete(uid) ? 'DELETED' : undefined;
    sentVersions.set(uid, Number(resourceVersion));
    return sent === undefined ? 'ADDED' : 'MODIFIED';
  }

  function takeBatch(): LazyReply[] {
    const batch: LazyReply[] = [];
    let weight = 0;
    for (const [uid, version] of unread) {
      if (weight >= NODES_PER_BATCH) break;
      unread.delete(uid);
      const type = typeOf(version);
      if (!type) continue;
      batch.push(watchEvent(type, version.run, projection));
      weight += 1 + version.run.nodes.size;
    }
    return batch;
  }

  async function* events(): AsyncGenerator<LazyReply[]> {
    yield* initialEvents();
    for await (const _ of notifications) {
      for (let batch = takeBatch(); batch.length > 0; batch = takeBatch()) yield batch;
      if (isTooFarBehind)
        throw new HeadwayError('Unavailable', `the watch fell ${MAX_UNREAD_RUNS} workflows behind; start it again`);
    }
  }

  notifications.closeWith(
    WatchRounds.of(runs, context.clock).add({
      wantsNodes: wantsNodes(projection),
      wants: ({ metadata }) =>
        !isTooFarBehind && inNamespaces(namespaces, metadata.namespace) && (name ?? metadata.name) === metadata.name,
      put(version) {
        unread.set(version.run.metadata.uid, version);
        isTooFarBehind = unread.size > MAX_UNREAD_RUNS;
        if (isTooFarBehind) unread.clear();
        notifications.put('', true);
      },
    }),
  );
  return events();
}

async function watchedRuns(context: Context, namespace: string, query: Query): Promise<RunSelection> {
  const selection = runSelection(namespace, query);
  const asked = selection.filter.name;
  if (asked === undefined) return selection;
  const { name } = await resolveAlias(context, { namespace, name: asked });
  const fieldSelector = query['listOptions.fieldSelector']?.replace(`=${asked}`, `=${name}`);
  return runSelection(namespace, { ...query, 'listOptions.fieldSelector': fieldSelector });
}
