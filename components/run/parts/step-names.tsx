import { Fragment, type ReactNode } from 'react';
import { formatCount } from '@/lib/format/quantities';
import type { RunNode } from '@/lib/model/node';
import { clipMiddle, stepPath } from '@/lib/views/names';
import { useNarrow } from '../../ui/use-narrow';
import { useRunPage } from '../store/run-store';

const NAMED_STEPS = 3;
/** In characters, so that names never push the cause out of sight. */
const ROOM = { narrow: 32, wide: 80 };

/** The first few by name, as buttons that open them, and then a count. */
export function StepNames({ nodes }: { nodes: readonly RunNode[] }): ReactNode {
  const { run, open } = useRunPage();
  const room = useNarrow() ? ROOM.narrow : ROOM.wide;
  const first = nodes.slice(0, NAMED_STEPS).map((node) => ({ id: node.id, path: stepPath(run.nodes, node) }));
  const lengthUpTo = (index: number): number =>
    first.slice(0, index + 1).reduce((sum, { path }) => sum + path.length, 0);
  const named = first.filter((_, index) => index === 0 || lengthUpTo(index) <= room);
  const others = nodes.length - named.length;
  return (
    <>
      {named.map(({ id, path }, index) => (
        <Fragment key={id}>
          {index > 0 && (others === 0 && index === named.length - 1 ? ' and ' : ', ')}
          <button
            type="button"
            onClick={() => open(id, { panel: undefined })}
            title={path}
            className="rounded-xs text-left font-medium underline decoration-border-strong underline-offset-3 hover:decoration-text"
          >
            {clipMiddle(path, room)}
          </button>
        </Fragment>
      ))}
      {others > 0 && ` and ${formatCount(others)} more`}
    </>
  );
}
