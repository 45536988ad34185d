import type { Item } from '../item';
import type { Outline } from '../outline';
import type { Status } from '../status';
import { CELL_LIMIT } from './shape';

const URGENT: readonly Status[] = ['failed', 'error'];
const UNDER_WAY: readonly Status[] = ['running', 'waiting', 'suspended'];

export interface Cells {
  readonly items: readonly Item[];
  /** Cells for items that have not started. */
  readonly blanks: number;
  readonly hidden: number;
}

/** Failures first. The rest keep their order, unless that would leave work under way out of sight. */
export function cellsOf(outline: Outline, whole: Item): Cells {
  const contents = outline.contents(whole).filter((item) => !item.hook);
  const started = contents.filter((item) => item.kind !== 'rest');
  const total = started.length + (contents.find((item) => item.kind === 'rest')?.size ?? 0);
  const ranks: [Item[], Item[], Item[]] = [[], [], []];
  for (const item of started) {
    const { status } = outline.status(item);
    ranks[URGENT.includes(status) ? 0 : total > CELL_LIMIT && UNDER_WAY.includes(status) ? 1 : 2].push(item);
  }
  const items = ranks.flat().slice(0, CELL_LIMIT);
  return { items, blanks: Math.min(total, CELL_LIMIT) - items.length, hidden: Math.max(0, total - CELL_LIMIT) };
}
