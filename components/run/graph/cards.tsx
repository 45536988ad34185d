import { Handle, type NodeProps, Position } from '@xyflow/react';
import clsx from 'clsx';
import { LogOut } from 'lucide-react';
import { type ReactNode, use } from 'react';
import type { Item } from '@/lib/views/item';
import { canOpen } from '@/lib/views/rows';
import type { Status } from '@/lib/views/status';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { StatusGlyph } from '../../ui/status';
import {
  FoldButton,
  ItemBadges,
  ItemDuration,
  ItemProgress,
  isInTrouble,
  RetryMark,
  useCaption,
} from '../parts/item-parts';
import { useOutline } from '../store/outline-context';
import { CellGrid } from './cell-grid';
import { DrawingContext } from './drawing-context';

/** In characters. */
const TITLE_ROOM = 20;
const MARK_PLACE = 'absolute -top-3 right-2';

/** By `Placed.form`. */
export const NODE_TYPES = {
  card: drawn((item) => <Card item={item} />),
  frame: drawn((item) => <Frame item={item} />),
  grid: drawn((item) => (
    <Frame item={item} solid>
      <CellGrid whole={item} />
      <RetryMark item={item} className={MARK_PLACE} />
    </Frame>
  )),
  lane: Lane,
};

function drawn(draw: (item: Item) => ReactNode): (props: NodeProps) => ReactNode {
  return function Drawn({ id }) {
    const item = use(DrawingContext).items.get(id);
    return (
      <>
        {item && draw(item)}
        {/* React Flow draws an edge only between handles. */}
        <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
        <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
      </>
    );
  };
}

function Card({ item }: { item: Item }): ReactNode {
  const { outline } = useOutline();
  const caption = useCaption(item, { brief: true });
  const { status, label } = outline.status(item);
  const folded = item.kind !== 'step' && canOpen(item);
  const trouble = isInTrouble(outline, item);
  const repeatsName = item.templateName === ownName(item) && !use(DrawingContext).preview;
  const fallback = item.hook ? hookName(item.hook) : repeatsName ? label : item.templateName;
  return (
    <Box
      item={item}
      className={
        status === 'not-started'
          ? 'border-dashed bg-canvas in-data-preview:border-solid in-data-preview:bg-surface'
          : 'bg-surface'
      }
    >
      {folded && (
        <div className="absolute inset-x-1.5 top-full mt-px h-1 rounded-b-md border border-t-0 border-inherit bg-inherit" />
      )}
      <div className={clsx('relative h-full overflow-hidden rounded-[5px] px-2.5 pt-1.5', trouble && 'bg-failed/7')}>
        <Title item={item} />
        <div className="flex h-4 items-center gap-1.5 pl-6">
          <span title={caption} className={clsx('flex-1 truncate text-xs', trouble ? 'text-failed' : 'text-muted')}>
            {caption || fallback || label}
          </span>
          <ItemBadges item={item} />
          {folded && <FoldButton item={item} open={false} className="-mr-1.5 -ml-1" />}
        </div>
        <ItemProgress
          item={item}
          className={clsx(
            'pointer-events-none absolute inset-x-0 bottom-0 h-0.75',
            status !== 'running' && 'bg-transparent!',
            isQuiet(status) && 'opacity-0',
          )}
        />
      </div>
      <RetryMark item={item} className={MARK_PLACE} />
    </Box>
  );
}

/** A full bar under every finished card would only be noise; its value stays for screen readers. */
function isQuiet(status: Status): boolean {
  return status === 'succeeded' || status === 'skipped';
}

function Frame({ item, solid, children }: { item: Item; solid?: boolean; children?: ReactNode }): ReactNode {
  const { status } = useOutline().outline.status(item);
  return (
    <Box
      item={item}
      frame
      className={clsx(solid ? 'bg-surface' : 'bg-sunken/55', status === 'not-started' && 'border-dashed')}
    >
      <div className="pointer-events-auto flex h-8 items-center gap-1.5 pr-1 pl-2.5">
        <div className="relative min-w-0 flex-1">
          <Title item={item} />
        </div>
        <ItemProgress
          item={item}
          className={clsx('h-1 w-8 shrink-0 rounded-full', status !== 'running' && 'sr-only')}
        />
        <ItemBadges item={item} />
        <FoldButton item={item} open />
      </div>
      {children}
    </Box>
  );
}

function Lane(): ReactNode {
  return (
    <div className="size-full rounded-lg border border-dashed border-border-strong">
      <div className="flex h-8 items-center gap-2 px-3 text-xs font-medium text-muted">
        <LogOut aria-hidden className="size-3.5" />
        Exit handler and hooks
      </div>
    </div>
  );
}

function Box(props: { item: Item; frame?: boolean; className: string; children: ReactNode }): ReactNode {
  const { item, frame, className, children } = props;
  const { outline, matching, marks } = useOutline();
  const { currentId } = use(DrawingContext);
  const { status } = outline.status(item);
  const isCurrent = currentId === item.id;
  const isFaded = (matching && !matching.has(item.id)) || (marks && !marks.has(item.id));
  const border =
    isCurrent || (marks?.has(item.id) && !frame)
      ? 'border-accent ring-1 ring-accent'
      : isInTrouble(outline, item)
        ? 'border-failed/55'
        : frame
          ? 'border-border-strong/60'
          : status === 'suspended'
            ? 'border-suspended/60'
            : 'border-border-strong/80 hover:border-muted/70';
  return (
    <fieldset
      aria-label={item.label}
      data-status={status}
      className={clsx(
        'relative size-full min-w-0 border transition-[border-color,opacity]',
        frame ? 'pointer-events-none rounded-lg' : 'pointer-events-auto rounded-md',
        border,
        isFaded && 'opacity-35',
        className,
      )}
    >
      {children}
    </fieldset>
  );
}

function Title({ item }: { item: Item }): ReactNode {
  const { outline, select, selected } = useOutline();
  const { status } = outline.status(item);
  return (
    <div className="flex h-5 items-center gap-2">
      <StatusGlyph status={status} />
      {/* Its ::after stretches over the card, so that all of it can be clicked with no button inside another. */}
      <button
        type="button"
        aria-pressed={selected?.id === item.id}
        title={item.label}
        onClick={() => select(item.id)}
        className={clsx(
          'min-w-0 flex-1 text-left font-medium outline-none after:absolute after:inset-0 after:rounded-[5px]',
          'after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2',
          (status === 'not-started' || status === 'skipped') && 'text-muted in-data-preview:text-text',
        )}
      >
        <MiddleTruncate text={titleOf(item)} keep={6} />
      </button>
      <ItemDuration item={item} />
    </div>
  );
}

/** A loop's items go by its name. */
function ownName(item: Item): string {
  return item.parent?.kind === 'loop' ? item.parent.label : item.label;
}

/** The frame around an item already names its loop, so a long name keeps only what tells the items apart. */
function titleOf(item: Item): string {
  const { label } = item;
  const prefix = `${ownName(item)}(`;
  return label.length > TITLE_ROOM && label.startsWith(prefix) ? label.slice(prefix.length, -1) : label;
}

function hookName(hook: string): string {
  return hook === 'exit' ? 'Exit handler' : `Hook ${hook}`;
}
