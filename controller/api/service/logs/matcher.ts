import { compileRegex } from '@/lib/language/regex';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Line } from '@/lib/views/logs';

export type Matcher = (text: string) => Line['span'];

/** Plain text matches in any case. A regular expression is Go's, as in Argo, and takes linear time. */
export function matcherFor(text: string, isRegex: boolean): Matcher {
  if (isRegex) return regexMatcher(text);
  const literal = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'i');
  return (line) => {
    const found = literal.exec(line);
    return found ? [found.index, found.index + found[0].length] : undefined;
  };
}

function regexMatcher(pattern: string): Matcher {
  try {
    const regex = compileRegex(pattern);
    return (line) => {
      if (!regex.test(line)) return undefined;
      const found = regex.matcher(line);
      return found.find() ? [found.start(), found.end()] : undefined;
    };
  } catch (error) {
    throw new HeadwayError('Invalid', messageOf(error));
  }
}
