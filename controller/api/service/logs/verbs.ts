import * as z from 'zod';
import { type Line, type LogExcerpt, type LogMatches, logLabel } from '@/lib/views/logs';
import { plainText } from '@/lib/views/terminal';
import type { Context } from '../context';
import { parseRequest } from '../request';
import { regexMatcher, textMatcher } from './matcher';
import { ignoringStyles } from './sieve';
import { ADDRESS_SCHEMA, lineSource, logsOf, logTargetOf, oneLogOf, stepsOf } from './sources';

const MAX_PAGE_SIZE = 2000;
const MAX_MATCHES = 500;
/** A search then answers with what it has and where to go on, so that a huge log shows its first matches soon. */
const SEARCH_SLICE_MS = { withMatches: 50, without: 1000 };

export const PAGE_SCHEMA = ADDRESS_SCHEMA.extend({
  from: z.coerce.number().int().positive().optional(),
  count: z.coerce.number().int().positive().max(MAX_PAGE_SIZE).default(500),
});

export const SEARCH_SCHEMA = ADDRESS_SCHEMA.extend({
  q: z.string().min(1).max(1000),
  regex: z.stringbool().default(false),
  /** A step's place among those searched, a container's place in the step, and a line. */
  next: z
    .string()
    .regex(/^\d+:\d+:[1-9]\d*$/)
    .default('0:0:1'),
});

/** `count` lines of one step from line `from`, or its last ones. */
export async function getLogPage(context: Context, request: unknown): Promise<LogExcerpt> {
  const { from, count, ...address } = parseRequest(PAGE_SCHEMA, request);
  const { ref } = oneLogOf(await logTargetOf(context, address), address.container);
  return context.logs.page(ref, { from, count });
}

export async function searchLogs(context: Context, request: unknown, signal: AbortSignal): Promise<LogMatches> {
  const { q, regex, next, ...address } = parseRequest(SEARCH_SCHEMA, request);
  const target = await logTargetOf(context, address);
  const matcher = regex ? regexMatcher(q) : textMatcher(q);
  const mayMatch = ignoringStyles(matcher.mayMatch);
  const [firstStep = 0, firstLog = 0, firstLine = 1] = next.split(':').map(Number);
  const startMs = context.clock.now();
  /** A pod's log is read from its start to reach a line. Searching for as long again keeps the total in proportion. */
  let seekMs = firstLine > 1 ? undefined : 0;
  const matches: Line[] = [];
  for (const [stepIndex, step] of [...(await stepsOf(context, target)).entries()].slice(firstStep)) {
    const logs = [...(await logsOf(context, target, step, address.container)).entries()];
    for (const [logIndex, log] of logs.slice(stepIndex === firstStep ? firstLog : 0)) {
      const from = stepIndex === firstStep && logIndex === firstLog ? firstLine : 1;
      for await (const batch of context.logs.stream(log.ref, { from, follow: false, signal, mayMatch })) {
        seekMs ??= context.clock.now() - startMs;
        const texts = batch.map(({ text }) => plainText(text));
        const spans = await matcher.spansIn(texts, signal);
        const tookMs = context.clock.now() - startMs - 2 * seekMs;
        for (const [index, line] of batch.entries()) {
          const span = spans[index];
          if (span) matches.push({ ...line, text: texts[index] ?? '', span, ...lineSource(log) });
          const isLate = tookMs > SEARCH_SLICE_MS[matches.length > 0 ? 'withMatches' : 'without'];
          const isEnough = matches.length >= MAX_MATCHES || (isLate && line === batch.at(-1));
          if (isEnough) return { matches, next: `${stepIndex}:${logIndex}:${line.number + 1}` };
        }
      }
    }
  }
  return { matches };
}

/** The whole text. Several steps' logs come one after another, each line after its step's name. */
export async function downloadLogs(
  context: Context,
  request: unknown,
  signal: AbortSignal,
): Promise<AsyncIterable<string>> {
  const address = parseRequest(ADDRESS_SCHEMA, request);
  const target = await logTargetOf(context, address);
  return (async function* () {
    for (const step of await stepsOf(context, target)) {
      for (const { ref } of await logsOf(context, target, step, address.container)) {
        const prefix = step === target.node ? '' : `${logLabel(target.run, step, ref.container)}: `;
        for await (const batch of context.logs.stream(ref, { from: 1, follow: false, signal })) {
          yield batch.map(({ text }) => `${prefix}${text}\n`).join('');
        }
      }
    }
  })();
}
