import { Fragment, type ReactNode } from 'react';
import type { RunNode } from '@/lib/model/node';
import { stepPath } from '@/lib/views/explanation';
import { formatCount } from '@/lib/views/format';
import type { Status } from '@/lib/views/status';
import { StatusGlyph } from '../../ui/status';
import { useRunPage } from '../run-context';

const NAMED_STEPS = 3;

/** One line of the strip. */
export function Finding(props: { status: Status; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <li className="flex items-start gap-2">
      <StatusGlyph status={props.status} decorative className="mt-1" />
      <p className="line-clamp-3 min-w-0 py-0.5 wrap-anywhere">{props.children}</p>
      {props.action}
    </li>
  );
}

/** The first few by name, as buttons that open them, and then a count. */
export function StepNames({ nodes }: { nodes: readonly RunNode[] }): ReactNode {
  const { run, open } = useRunPage();
  const named = nodes.slice(0, NAMED_STEPS);
  const others = nodes.length - named.length;
  return (
    <>
      {named.map((node, index) => (
        <Fragment key={node.id}>
          {index > 0 && (others === 0 && index === named.length - 1 ? ' and ' : ', ')}
          <button
            type="button"
            onClick={() => open(node.id, { panel: undefined })}
            className="max-w-[min(20rem,100%)] truncate rounded-xs align-bottom font-medium underline decoration-border-strong underline-offset-3 hover:decoration-text"
          >
            {stepPath(run.nodes, node)}
          </button>
        </Fragment>
      ))}
      {others > 0 && ` and ${formatCount(others)} more`}
    </>
  );
}
