import { once, setMaxListeners } from 'node:events';
import { PassThrough } from 'node:stream';
import { Mailbox } from '@/controller/base/mailbox';
import { attemptOf } from '@/controller/engine/attempt';
import type { RunEvent } from '@/controller/ports/store';
import { substituteDeep } from '@/lib/language/tags';
import { HeadwayError } from '@/lib/model/errors';
import { LABEL } from '@/lib/model/labels';
import { hasPod, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import type { ObjectKey, StringMap } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { matchesSelector, parseSelector } from '@/lib/model/selectors';
import { templateOf } from '@/lib/model/templates';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { scopeAsStarted } from '../previews';
import { getVisibleRun } from '../visible-run';
import type { Query } from './list-options';
import { type LogOptions, logOptions } from './log-options';
import { resolveAlias } from './run-lists';

export interface LogEntry {
  readonly content: string;
  readonly podName: string;
}

/** Batches that may wait for a slow client. */
const BUFFERED_BATCHES = 4;

interface LogQuery {
  readonly context: Context;
  readonly options: LogOptions;
  readonly signal: AbortSignal;
  /** The steps whose logs are wanted, among these nodes, oldest first. */
  readonly stepsOf: (run: Run, nodes: Iterable<RunNode>) => RunNode[];
}

/** Step after step, in the order in which they started. When following, as lines come, until the run has ended. */
export async function workflowLogs(
  context: Context,
  named: ObjectKey,
  query: Query,
  signal: AbortSignal,
): Promise<AsyncIterable<readonly LogEntry[]>> {
  const run = await getVisibleRun(context, await resolveAlias(context, named));
  await authorise(context, { verb: 'get', resource: 'pods/log', namespace: named.namespace });
  const options = logOptions(query, context.clock.now());
  const logQuery = { context, options, signal, stepsOf: stepFilter(query) };
  const steps = logQuery.stepsOf(run, run.nodes.all());
  const isOver = hasEnded(run.status.phase) || !options.follow;
  if (query.podName && isOver && ![...run.nodes.all()].some((node) => isNamed(run, node, query.podName))) {
    throw new HeadwayError('NotFound', `the workflow "${run.metadata.name}" has no step "${query.podName}"`);
  }
  return isOver ? readSequentially(logQuery, run, steps) : followAll(logQuery, run.metadata, Boolean(query.podName));
}

function isNamed(run: Run, node: RunNode, podName: string | undefined): boolean {
  return !podName || node.id === podName || attemptOf(run, node).podName === podName;
}

function podLabelsOf(run: Run, node: RunNode): StringMap {
  const { podMetadata, templateDefaults } = specOf(run);
  const template = templateOf(run, run.nodes, node)?.template;
  const written = { ...podMetadata?.labels, ...templateDefaults?.metadata?.labels, ...template?.metadata?.labels };
  const filled = template && substituteDeep(written, scopeAsStarted(run, node), { lenient: true });
  return { ...(filled ?? written), [LABEL.workflow]: run.metadata.name };
}

function stepFilter({ podName, selector: selectorText }: Query): LogQuery['stepsOf'] {
  const selector = parseSelector(selectorText);
  const matches = (run: Run, node: RunNode): boolean =>
    !selectorText || matchesSelector(podLabelsOf(run, node), selector);
  return (run, nodes) =>
    [...nodes]
      .filter((node) => hasPod(node) && (node.step?.seen || (node.step && hasEnded(node.phase))))
      .filter((node) => isNamed(run, node, podName) && matches(run, node))
      .sort((a, b) => a.startedMs - b.startedMs || a.index - b.index);
}

async function* entriesOf({ context, options, signal }: LogQuery, run: Run, node: RunNode): AsyncGenerator<LogEntry[]> {
  const { container, tailLines, limitBytes, grep } = options;
  const log = { attempt: attemptOf(run, node), container };
  const skipped = tailLines === undefined ? 0 : (await context.logs.page(log, { count: 1 })).total - tailLines;
  const follow = options.follow && !hasEnded(node.phase);
  let bytesLeft = limitBytes || Number.POSITIVE_INFINITY;
  const from = Math.max(skipped, 0) + 1;
  for await (const batch of context.logs.stream(log, { from, follow, signal, mayMatch: grep?.mayMatch })) {
    const spans = await grep?.spansIn(
      batch.map(({ text }) => text),
      signal,
    );
    const lines = spans ? batch.filter((_, index) => spans[index]) : batch;
    const entries: LogEntry[] = [];
    for (const content of lines.flatMap((line) => options.format(line) ?? [])) {
      if (limitBytes) bytesLeft -= Buffer.byteLength(content) + 1;
      if (bytesLeft >= 0) entries.push({ content, podName: log.attempt.podName });
    }
    if (entries.length > 0) yield entries;
    if (bytesLeft <= 0) return;
  }
}

async function* readSequentially(logQuery: LogQuery, run: Run, steps: readonly RunNode[]): AsyncGenerator<LogEntry[]> {
  for (const node of steps) yield* entriesOf(logQuery, run, node);
}

function followAll(logQuery: LogQuery, key: Run['metadata'], onePod: boolean): AsyncIterable<LogEntry[]> {
  const { signal } = logQuery;
  const out = new PassThrough({ objectMode: true, highWaterMark: BUFFERED_BATCHES, signal });
  setMaxListeners(0, out, signal);
  // An error that comes before the first read is still thrown by that read.
  out.on('error', () => {});
  const copy = async (run: Run, node: RunNode): Promise<void> => {
    for await (const entries of entriesOf(logQuery, run, node)) if (!out.write(entries)) await once(out, 'drain');
  };
  const fail = (error: Error): unknown => out.destroy(error);

  async function pump(): Promise<void> {
    const live: Promise<unknown>[] = [];
    for await (const [run, node] of startedSteps(logQuery, key)) {
      // Only live steps are read side by side, so a long run does not open all of its logs at once.
      if (hasEnded(node.phase)) await copy(run, node);
      else live.push(copy(run, node).catch(fail));
      if (onePod) break;
    }
    await Promise.all(live);
    out.end();
  }

  pump().catch(fail);
  return out;
}

/** Every attempt once, as it starts, until the run has ended or is gone. */
async function* startedSteps(
  { context, signal, stepsOf }: LogQuery,
  key: Run['metadata'],
): AsyncGenerator<[Run, RunNode]> {
  const { runs } = context.store;
  const changes = new Mailbox<{ event: RunEvent; nodeId?: NodeId }>(signal);
  changes.closeWith(
    runs.watch((event) => {
      if (event.run.metadata.uid !== key.uid) return;
      if (event.type === 'changed') for (const nodeId of event.changedIds) changes.put(nodeId, { event, nodeId });
      changes.put(TOP, { event });
    }),
  );
  const started = new Set<string>();
  function* newAmong(run: Run, nodes: Iterable<RunNode>): Generator<[Run, RunNode]> {
    for (const node of stepsOf(run, nodes)) {
      const attempt = `${node.id}/${node.epoch}`;
      if (!started.has(attempt)) yield [run, node];
      started.add(attempt);
    }
  }

  const first = await runs.get(key);
  if (first?.metadata.uid !== key.uid) return;
  yield* newAmong(first, first.nodes.all());
  if (hasEnded(first.status.phase)) return;
  for await (const batch of changes) {
    const latest = batch.find(({ nodeId }) => nodeId === undefined)?.event;
    if (!latest || latest.type === 'deleted') return;
    yield* newAmong(latest.run, latest.run.nodes.pick(batch.flatMap(({ nodeId }) => nodeId ?? [])));
    if (hasEnded(latest.run.status.phase)) return;
  }
}
