import type { RunEvent } from '@/controller/ports/store';
import { formatCount } from '@/lib/format/quantities';
import { hasLog } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import { type LogMessage, MAX_LINES, type MergedLogMessage, sourceOf } from '@/lib/views/logs';
import {
  ADDRESS_SCHEMA,
  declaredLogs,
  type LogTarget,
  lineSource,
  logTargetOf,
  oneLogOf,
  type StepLog,
  stepsOf,
} from '../logs/sources';
import { TAIL_LINES, Tail } from '../logs/tail';
import { parseRequest } from '../request';
import type { Feed } from './feed';

/** The cursor of a log that has been sent to its end. */
const END = 'end';
/** On a cluster each is a request to a kubelet. */
const MAX_MERGED_LOGS = 50;
const SEE_MORE = 'Search and download cover everything.';

/** Its cursor is the number of the last line sent. */
export const logFeed: Feed<LogMessage> = async function* ({ context, params, cursor, signal }) {
  const address = parseRequest(ADDRESS_SCHEMA, params);
  const log = oneLogOf(await logTargetOf(context, address), address.container);
  if (cursor === END) return;
  const [page, containers] = await Promise.all([
    context.logs.page(log.ref, { count: TAIL_LINES }),
    context.logs.containers(log.ref.attempt),
  ]);
  const cursorOf = ({ complete, total }: LogMessage): string => (complete ? END : String(total));
  const unsent = page.lines.filter(({ number }) => number > Number(cursor ?? 0));
  yield { message: { ...page, lines: unsent, containers }, cursor: cursorOf(page) };
  if (page.complete) return;

  const tail = new Tail(context.logs, signal);
  tail.follow(log, page.total + 1);
  let { total } = page;
  for await (const { lines, open } of tail) {
    total = lines.at(-1)?.number ?? total;
    const message = { lines, total, complete: open === 0 };
    yield { message, cursor: cursorOf(message) };
    if (message.complete) return;
  }
};

/** The ends of the latest steps' logs in order of time, and then whatever any step writes. */
export const mergedLogFeed: Feed<MergedLogMessage> = async function* ({ context, params, signal }) {
  const address = parseRequest(ADDRESS_SCHEMA, params);
  const tail = new Tail(context.logs, signal);
  const target = await logTargetOf(context, address);
  const keyOf = (log: StepLog): string => sourceOf(lineSource(log));
  const known = new Set<string>();
  let leftOut = false;
  tail.closeWith(
    context.store.runs.watch((event) => {
      for (const log of changedLogs(event, target)) {
        if (known.has(keyOf(log))) continue;
        known.add(keyOf(log));
        if (tail.open < MAX_MERGED_LOGS) tail.follow(log, 1, lineSource(log));
        else leftOut = true;
      }
    }),
  );

  const steps = await stepsOf(context, target);
  const logs = steps.flatMap((step) => declaredLogs(target.run, step)).filter((log) => !known.has(keyOf(log)));
  for (const log of logs) known.add(keyOf(log));
  const shown = logs
    .toSorted((a, b) => Number(hasEnded(b.node.phase)) - Number(hasEnded(a.node.phase)))
    .slice(-MAX_MERGED_LOGS);
  const count = Math.floor(MAX_LINES / Math.max(1, shown.length));
  const pages = await Promise.all(
    shown.map(async (log) => {
      const page = await context.logs.page(log.ref, { count });
      if (!page.complete) tail.follow(log, page.total + 1, lineSource(log));
      return { log, ...page };
    }),
  );
  const lines = pages
    .flatMap(({ log, lines }) =>
      lines.map((line) => ({ line: { ...line, ...lineSource(log) }, atMs: line.timeMs ?? log.node.startedMs })),
    )
    .sort((a, b) => a.atMs - b.atMs)
    .map(({ line }) => line);
  const cuts = [
    shown.length < logs.length && `the latest ${shown.length} of ${formatCount(logs.length)} logs`,
    pages.some(({ total }) => total > count) && `the last ${formatCount(count)} lines of each`,
  ].filter(Boolean);
  const notice = cuts.length > 0 ? `Showing ${cuts.join(', and ')}. ${SEE_MORE}` : undefined;
  yield { message: { first: true, lines, notice }, cursor: '' };

  for await (const tailBatch of tail) {
    const gaps = tailBatch.skipped || leftOut ? `Some lines came too fast to show. ${SEE_MORE}` : undefined;
    if (tailBatch.lines.length > 0)
      yield { message: { first: false, lines: tailBatch.lines, notice: gaps }, cursor: '' };
  }
};

function changedLogs(event: RunEvent, { run: first, node: around }: LogTarget): StepLog[] {
  if (event.type !== 'changed' || event.run.metadata.uid !== first.metadata.uid) return [];
  const { run } = event;
  return run.nodes
    .pick(event.changedIds)
    .filter((node) => hasLog(node) && (!around || [...run.nodes.ancestors(node)].some(({ id }) => id === around.id)))
    .flatMap((node) => declaredLogs(run, node));
}
