import { quoted } from './errors';

const MAX_NAME_LENGTH = 200;
const CANDIDATES_TRIED = 2000;
const CHOICES_LISTED = 8;

/** Insertions, deletions, changes and swaps of neighbours; anything above `most` may come back as Infinity. */
function editDistance(a: string, b: string, most: number): number {
  if (Math.abs(a.length - b.length) > most) return Infinity;
  let same = 0;
  while (same < a.length && a[same] === b[same]) same += 1;
  const [x, y] = [a.slice(same), b.slice(same)];
  if (x === '' || y === '') return x.length + y.length;
  if (most === 0) return Infinity;
  const after = (fromX: number, fromY: number): number => editDistance(x.slice(fromX), y.slice(fromY), most - 1);
  const swapped = x[0] === y[1] && x[1] === y[0];
  return 1 + Math.min(after(1, 1), after(1, 0), after(0, 1), swapped ? after(2, 2) : Infinity);
}

function folded(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

/** The candidate that `name` is most likely a slip for. */
export function closest(name: string, candidates: Iterable<string>): string | undefined {
  if (name.length > MAX_NAME_LENGTH) return undefined;
  const wanted = folded(name);
  let most = wanted.length > 4 ? 2 : Number(wanted.length > 2);
  let best: string | undefined;
  let tried = 0;
  for (const candidate of candidates) {
    const distance = editDistance(wanted, folded(candidate.slice(0, MAX_NAME_LENGTH)), most);
    if (distance <= most && candidate !== name) [best, most] = [candidate, distance - 1];
    if (most < 0 || ++tried === CANDIDATES_TRIED) break;
  }
  return best;
}

/** The end of a message about an unknown name; empty when nothing is near. */
export function didYouMean(name: string, candidates: Iterable<string>): string {
  const near = closest(name, candidates);
  return near === undefined ? '' : `; did you mean ${quoted(near)}?`;
}

/** As `didYouMean`, but when nothing is near and the choices are few, it lists them. */
export function guidance(name: string, choices: readonly string[]): string {
  const listed = choices.length > 0 && choices.length <= CHOICES_LISTED;
  return didYouMean(name, choices) || (listed ? `; choose from ${choices.map(quoted).join(', ')}` : '');
}
