import clsx from 'clsx';
import { type ReactNode, useMemo } from 'react';
import { formatCount } from '@/lib/format/quantities';
import type { NodeId } from '@/lib/model/node';
import { stepPath } from '@/lib/views/names';
import { type RetryPreview, unreachedItems } from '@/lib/views/retry-preview';
import { Badge } from '../../ui/badge';
import { Skeleton } from '../../ui/states';
import { useOutline } from '../store/run-store';

const NAMED_STEPS = 8;

export function RetryPlan({ preview, stale }: { preview?: RetryPreview; stale: boolean }): ReactNode {
  const { outline } = useOutline();
  const unreached = useMemo(() => unreachedItems(outline), [outline]);
  if (!preview) return <Skeleton className="h-28" />;
  const { nodes } = outline.run;
  const names = (ids: readonly NodeId[]): string[] =>
    nodes.pick(ids.slice(0, NAMED_STEPS)).map((node) => stepPath(nodes, node));
  const following =
    preview.follow.length + unreached.reduce((sum, { kind, size = 1 }) => sum + (kind === 'rest' ? size : 1), 0);
  return (
    <section
      aria-label="What the retry does"
      aria-busy={stale}
      className={clsx('card divide-y transition-opacity', stale && 'opacity-60')}
    >
      <Part count={preview.rerun.length} word="rerun" names={names(preview.rerun)}>
        No step failed by itself.
      </Part>
      <Part count={following} word="follow" names={[...names(preview.follow), ...unreached.map(({ label }) => label)]}>
        Nothing comes after them.
      </Part>
      <Part count={preview.kept} word="kept" names={[]}>
        {preview.kept > 0 && 'Their results stand. '}Failed attempts and their logs stay readable.
      </Part>
    </section>
  );
}

/** `children` stand in when there are no names. */
function Part(props: { count: number; word: string; names: readonly string[]; children: ReactNode }): ReactNode {
  const named = props.names.slice(0, NAMED_STEPS);
  return (
    <div className="flex gap-3 px-3 py-2">
      <span className="w-22 shrink-0 font-medium tabular-nums">
        {formatCount(props.count)} {props.word}
      </span>
      <span className="flex min-w-0 flex-wrap gap-1 text-muted">
        {named.map((name, index) => (
          <Badge key={index} className="text-text!">
            {name}
          </Badge>
        ))}
        {named.length === 0
          ? props.children
          : props.count > named.length && `and ${formatCount(props.count - named.length)} more`}
      </span>
    </div>
  );
}
