import { checkSize, textSize } from '../../budget';
import { searchFor } from '../regex';
import { type Builtin, type CallContext, contextual, count, type FunctionTable, fn, text } from '../signature';

interface Match {
  start: number;
  end: number;
  /** Valid until the next match is asked for. */
  group: (index: number) => string | null;
  groupIndex: (name: string) => number | undefined;
}

/** As in Go, an empty match that touches the one before it does not count. */
function* matchesOf({ budget }: CallContext, pattern: string, subject: string, most = -1): Generator<Match> {
  const { regex, matcher, find, group } = searchFor(pattern, subject, budget);
  const named: Readonly<Record<string, number>> = regex.namedGroups();
  const groupIndex = (name: string): number | undefined => {
    if (/^\d+$/.test(name)) return Number(name) <= regex.groupCount() ? Number(name) : undefined;
    return Object.hasOwn(named, name) ? named[name] : undefined;
  };
  for (let found = 0, lastEnd = -1; found !== most && find(); lastEnd = matcher.end()) {
    if (matcher.end() === lastEnd) continue;
    found += 1;
    yield { start: matcher.start(), end: matcher.end(), group, groupIndex };
  }
}

function expanded(replacement: string, match: Match): string {
  let length = 0;
  return replacement.replace(/\$(?:(\w+)|\{(\w+)\}|\$)/g, (_, bare: string | undefined, braced: string | undefined) => {
    const name = bare ?? braced;
    if (name === undefined) return '$';
    const index = match.groupIndex(name);
    const group = (index === undefined ? null : match.group(index)) ?? '';
    length += group.length;
    checkSize(textSize(length));
    return group;
  });
}

function replacing(expand: (replacement: string, match: Match) => string): Builtin {
  return contextual([text, text, text], (context, pattern, subject, replacement) => {
    let [result, at] = ['', 0];
    for (const match of matchesOf(context, pattern, subject)) {
      context.budget.spend(replacement.length);
      result += subject.slice(at, match.start) + expand(replacement, match);
      checkSize(textSize(result.length));
      at = match.end;
    }
    return result + subject.slice(at);
  });
}

function findAll(context: CallContext, pattern: string, subject: string, most: number): string[] {
  return Array.from(matchesOf(context, pattern, subject, most), ({ start, end }) => subject.slice(start, end));
}

function splitAround(context: CallContext, pattern: string, subject: string, most: number): string[] | null {
  if (most === 0) return null;
  const parts: string[] = [];
  let [at, lastStart] = [0, -1];
  for (const { start, end } of matchesOf(context, pattern, subject)) {
    if (parts.length === most - 1) break;
    if (end > 0) parts.push(subject.slice(at, start));
    [at, lastStart] = [end, start];
  }
  return lastStart === subject.length && subject !== '' ? parts : [...parts, subject.slice(at)];
}

export const PATTERNS: FunctionTable = {
  regexMatch: contextual([text, text], (context, pattern, s) => findAll(context, pattern, s, 1).length > 0),
  regexFind: contextual([text, text], (context, pattern, s) => findAll(context, pattern, s, 1).join('')),
  regexFindAll: contextual([text, text, count], findAll),
  regexSplit: contextual([text, text, count], splitAround),
  regexReplaceAll: replacing(expanded),
  regexReplaceAllLiteral: replacing(String),
  regexQuoteMeta: fn([text], (s) => s.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
};
