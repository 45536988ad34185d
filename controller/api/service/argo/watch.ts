import { sleep, systemClock } from '@/controller/base/clock';
import { Mailbox } from '@/controller/base/mailbox';
import type { RunEvent } from '@/controller/ports/store';
import { keeps, parseProjection, project } from '@/lib/api/fields';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import type { Run } from '@/lib/model/run';
import { inNamespaces } from '@/lib/model/run-filter';
import { summarize } from '@/lib/model/summary';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { type Query, type RunSelection, runSelection, wholeNumber } from './list-options';
import { resolveAlias, selectedRuns } from './run-lists';

/** Each event carries a whole workflow. Pausing this many times its encoding time leaves CPU for the controller. */
const THROTTLE_FACTOR = 4;

export interface WatchEvent {
  readonly type: 'ADDED' | 'MODIFIED' | 'DELETED';
  readonly object: Partial<ArgoWorkflow>;
}

/** The present state, and then changes. Those that come faster than the client reads are merged. */
export async function watchWorkflows(
  context: Context,
  { namespace, query }: { namespace: string; query: Query },
  signal: AbortSignal,
): Promise<AsyncIterable<WatchEvent[]>> {
  const selection = await watchedRuns(context, namespace, query);
  const { namespaces, name } = selection.filter;
  await authorise(context, { verb: 'watch', resource: 'workflows', namespace: namespaces?.[0] ?? '', name });
  const seenVersion = wholeNumber(query, 'listOptions.resourceVersion') ?? 0;
  const projection = parseProjection(query.fields, 'result.object.');
  const { runs } = context.store;
  const sentUids = new Set<string>();
  const changes = new Mailbox<RunEvent>(signal);
  const eventOf = (type: WatchEvent['type'], run: Run): WatchEvent => ({
    type,
    object: project(toArgoWorkflow(run, { nodes: keeps(projection, ['status', 'nodes']) }), projection),
  });

  async function* initialEvents(): AsyncGenerator<WatchEvent[]> {
    for await (const summary of selectedRuns(runs, selection)) {
      const run = Number(summary.resourceVersion) <= seenVersion ? undefined : await runs.get(summary);
      sentUids.add(summary.uid);
      if (run) yield [eventOf(seenVersion ? 'MODIFIED' : 'ADDED', run)];
    }
  }

  function typeOf({ type, run }: RunEvent): WatchEvent['type'] | undefined {
    const { uid } = run.metadata;
    if (type === 'deleted' || !selection.matches(summarize(run))) return sentUids.delete(uid) ? 'DELETED' : undefined;
    if (sentUids.has(uid)) return 'MODIFIED';
    sentUids.add(uid);
    return 'ADDED';
  }

  async function* events(): AsyncGenerator<WatchEvent[]> {
    yield* initialEvents();
    for await (const batch of changes) {
      for (const change of batch) {
        const startedMs = context.clock.now();
        const type = typeOf(change);
        if (!type) continue;
        const event = eventOf(type, change.run);
        const tookMs = context.clock.now() - startedMs;
        yield [event];
        if (tookMs > 1) await sleep(systemClock, tookMs * THROTTLE_FACTOR);
      }
    }
  }

  const isWatched = ({ metadata }: Run): boolean =>
    inNamespaces(namespaces, metadata.namespace) && (name ?? metadata.name) === metadata.name;
  changes.closeWith(runs.watch((event) => isWatched(event.run) && changes.put(event.run.metadata.uid, event)));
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
