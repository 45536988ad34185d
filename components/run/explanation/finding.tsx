import { Fragment, type ReactNode } from 'react';
import type { RunNode } from '@/lib/model/node';
import { formatCount } from '@/lib/views/format';
import { clipMiddle, stepPath } from '@/lib/views/names';
import type { Status } from '@/lib/views/status';
import { StatusGlyph } from '../../ui/status';
import { useRunPage } from '../run-context';
import { useNarrow } from '../use-narrow';

const NAMED_STEPS = 3;
/** In characters, so that names never push the cause out of sight. */
const ROOM = { narrow: 32, wide: 80 };

/** One line of the strip. */
export function Finding(props: { status: Status; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="flex items-start gap-2">
      <StatusGlyph status={props.status} decorative className="mt-1" />
      <p className="line-clamp-4 min-w-0 py-0.5 wrap-anywhere">{props.children}</p>
      {props.action}
    </li>
  );
}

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
