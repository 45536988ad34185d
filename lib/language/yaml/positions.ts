// js-yaml keeps no positions, but tells a listener of each node. A text is read this way only once it has a fault.
import { type LoadOptions, loadAll } from 'js-yaml';
import type { Json } from '../../model/json';
import type { Path } from '../fault';

interface SourceSpan {
  start: number;
  end: number;
  value: Json | undefined;
  children: SourceSpan[];
}

const BLANKS = /(?:\s+|#[^\n]*)?/y;
const COLON = /[ \t]*:/y;

function spansOf(text: string, options: LoadOptions): SourceSpan {
  const whole: SourceSpan = { start: 0, end: text.length, value: undefined, children: [] };
  const open = [whole];
  loadAll(text, null, {
    ...options,
    listener(event, { position, result }) {
      if (event === 'open') {
        open.push({ start: position, end: position, value: undefined, children: [] });
        return;
      }
      const span = Object.assign(open.pop() ?? whole, { end: position, value: result });
      // The parser first tries each node as the key of a map, which wraps it in a second span.
      const [only] = span.children;
      open.at(-1)?.children.push(only && span.children.length === 1 && only.value === result ? only : span);
    },
  });
  return whole.children.find((span) => span.value != null) ?? whole;
}

function pastBlanks(text: string, offset: number): number {
  BLANKS.lastIndex = offset;
  while (BLANKS.exec(text)?.[0]) continue;
  return BLANKS.lastIndex;
}

/** The span that names the entry, and the one that holds its value. */
function entryOf(
  text: string,
  { value, children }: SourceSpan,
  key: string | number,
): [SourceSpan, SourceSpan] | undefined {
  if (Array.isArray(value)) {
    const element = children[Number(key)];
    return element && [element, element];
  }
  const index = children.findLastIndex((child) => {
    COLON.lastIndex = child.end;
    return typeof child.value !== 'object' && String(child.value) === key && COLON.test(text);
  });
  const name = children[index];
  return name && [name, children[index + 1] ?? name];
}

/** Finds the offset of a path in a document that is known to parse. A path that is not there gives its nearest ancestor. */
export function offsetFinder(text: string, options: LoadOptions): (path: Path, excerpt?: string) => number {
  let root: SourceSpan | undefined;
  return (path, excerpt) => {
    root ??= spansOf(text, options);
    let [name, value] = [root, root];
    for (const key of path) {
      const entry = entryOf(text, value, key);
      if (!entry) break;
      [name, value] = entry;
    }
    const inside = excerpt ? text.slice(value.start, value.end).indexOf(excerpt) : -1;
    return inside >= 0 ? value.start + inside : pastBlanks(text, name.start);
  };
}
