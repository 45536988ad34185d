import type { Direction } from '@/lib/views/graph/camera';
import { useShortcuts } from '../../ui/use-shortcuts';

/** Arrow keys move in the view, unless the focus is in the panel, where they scroll. */
export function useArrows(move: ((direction: Direction) => void) | undefined): void {
  const towards =
    (direction: Direction) =>
    (event: KeyboardEvent): boolean => {
      const isElsewhere = event.target instanceof Element && event.target.closest('aside, [role=tablist]') !== null;
      if (move && !isElsewhere) move(direction);
      return move !== undefined && !isElsewhere;
    };
  useShortcuts({
    ArrowLeft: towards('left'),
    ArrowRight: towards('right'),
    ArrowUp: towards('up'),
    ArrowDown: towards('down'),
  });
}
