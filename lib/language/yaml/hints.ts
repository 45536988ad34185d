import { UNQUOTED_TAG } from './expand';

/** Slips that the parser only stumbles over, often some lines later, and in words that do not name them. */
const SLIPS: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'this is a Markdown fence; remove it'],
  [/^ *\/\//m, "a comment starts with '#', not '//'"],
  [/(?<=^ *(?:[\w-]+:|-)?)\u00a0/m, 'this is a no-break space, as web pages have; type a plain space'],
  [/^ *\{\{-? *(?:if|range|with|define|include|end)\b/m, 'this is a Helm or Go template; render it first'],
  [/(?<=^ *(?:- )*(?:[\w-]+: +|- +))\[?\{\{/m, UNQUOTED_TAG],
];
/** How far before the parser's complaint its cause is looked for. */
const REACH = 400;

/** The likely cause of a syntax error at `offset`, and where that cause stands. */
export function likelyCause(text: string, offset: number): { message: string; offset: number } | undefined {
  const start = Math.max(0, offset - REACH);
  const lineEnd = text.indexOf('\n', offset);
  const nearby = text.slice(start, Math.min(lineEnd < 0 ? text.length : lineEnd, offset + REACH));
  for (const [pattern, message] of SLIPS) {
    const found = nearby.search(pattern);
    if (found >= 0) return { message, offset: start + found };
  }
  return undefined;
}
