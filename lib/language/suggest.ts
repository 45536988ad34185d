import { distance } from 'fastest-levenshtein';
import { quoted } from './errors';

const MAX_NAME_LENGTH = 200;
export const CANDIDATES_TRIED = 2000;
const CHOICES_LISTED = 8;

/** The library counts a swap of neighbours, the commonest slip, as two edits. */
function editDistance(a: string, b: string): number {
  const edits = distance(a, b);
  return edits === 2 && a.split('').sort().join() === b.split('').sort().join() ? 1 : edits;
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
    const other = folded(candidate.slice(0, MAX_NAME_LENGTH));
    const edits = Math.abs(wanted.length - other.length) > most ? Infinity : editDistance(wanted, other);
    if (edits <= most && candidate !== name) [best, most] = [candidate, edits - 1];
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
