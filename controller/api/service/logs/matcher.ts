import { setImmediate as nextTurn } from 'node:timers/promises';
import { threadOf } from '@/controller/base/thread';
import { compileRegex } from '@/lib/language/regex';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Line } from '@/lib/views/logs';
import { regexSpan } from './regex-span';
import { escapeRegex, literalSieve, regexSieve, type Sieve } from './sieve';

/** Characters times the pattern's instructions, which bounds the time that matching takes. */
const WORK_PER_TURN = 1_000_000;

/** A match cannot be paused, and a large pattern may take seconds over one long line. */
const spanInThread = threadOf<[pattern: string, text: string], Line['span']>('regex-thread');

export interface Matcher {
  readonly mayMatch: Sieve;
  /** The first match in each text. Others get their turn on the way. */
  spansIn(texts: readonly string[], signal: AbortSignal): Promise<Line['span'][]>;
}

/** It matches in any case. */
export function textMatcher(text: string): Matcher {
  const literal = new RegExp(escapeRegex(text), 'iu');
  const spanIn = (line: string): Line['span'] => {
    const found = literal.exec(line);
    return found ? [found.index, found.index + found[0].length] : undefined;
  };
  return { mayMatch: literalSieve(text), spansIn: async (texts) => texts.map(spanIn) };
}

/** The syntax is Go's, as in Argo, and a match takes linear time. `field` is named in the error for a bad pattern. */
export function regexMatcher(pattern: string, field?: string): Matcher {
  const size = programSize(pattern, field);
  const mayMatch = regexSieve(pattern);
  async function spansIn(texts: readonly string[], signal: AbortSignal): Promise<Line['span'][]> {
    const spans: Line['span'][] = [];
    let workDone = 0;
    for (const text of texts) {
      const work = mayMatch(text) ? size * (text.length + 1) : 0;
      if (work > WORK_PER_TURN) {
        spans.push(await spanInThread([pattern, text], { signal: () => signal }));
        continue;
      }
      workDone += work;
      if (workDone > WORK_PER_TURN) workDone = await nextTurn(work, { signal });
      spans.push(work > 0 ? regexSpan(pattern, text) : undefined);
    }
    return spans;
  }
  return { mayMatch, spansIn };
}

function programSize(pattern: string, field?: string): number {
  try {
    return compileRegex(pattern).programSize();
  } catch (error) {
    throw new HeadwayError('Invalid', field ? `${field}: ${messageOf(error)}` : messageOf(error));
  }
}
