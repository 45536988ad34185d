import * as z from 'zod';
import { type Line, type LogExcerpt, type LogMatches, logLabel } from '@/lib/views/logs';
import { plainText } from '@/lib/views/terminal';
import type { Context } from '../context';
import { parseRequest } from '../request';
import { matcherFor } from './matcher';
import { ADDRESS_SCHEMA, lineSource, logsOf, logTargetOf, oneLogOf, stepsOf } from './sources';

const MAX_PAGE_SIZE = 2000;
const MAX_MATCHES = 500;
/** A search then answers with what it has and where to go on, so that a huge log shows its first matches soon. */
const SEARCH_SLICE_MS = 1000;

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
  const match = matcherFor(q, regex);
  const [firstStep = 0, firstLog = 0, firstLine = 1] = next.split(':').map(Number);
  const untilMs = context.clock.now() + SEARCH_SLICE_MS;
  const matches: Line[] = [];
  for (const [stepIndex, step] of [...(await stepsOf(context, target)).entries()].slice(firstStep)) {
    const logs = [...(await logsOf(context, target, step, address.container)).entries()];
    for (const [logIndex, log] of logs.slice(stepIndex === firstStep ? firstLog : 0)) {
      const from = stepIndex === firstStep && logIndex === firstLog ? firstLine : 1;
      for await (const batch of context.logs.stream(log.ref, { from, follow: false, signal })) {
        const isLate = context.clock.now() > untilMs;
        for (const line of batch) {
          const text = plainText(line.text);
          const span = match(text);
          if (span) matches.push({ ...line, text, span, ...lineSource(log) });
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
