import { Handle, type Node, type NodeProps, Position } from '@xyflow/react';
import clsx from 'clsx';
import { LogOut } from 'lucide-react';
import { type ReactNode, use } from 'react';
import type { Item } from '@/lib/views/item';
import type { ItemView } from '@/lib/views/item-view';
import type { Status } from '@/lib/views/status';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { StatusGlyph } from '../../ui/status';
import { FoldButton, ItemBadges, ItemDuration, ItemProgress, RetryMark } from '../parts/item-parts';
import { useItemView, useOutlineActions } from '../store/run-store';
import { CellGrid } from './cell-grid';
import { GraphContext } from './graph-context';

/** In characters. */
const MAX_TITLE_LENGTH = 20;
const MARK_PLACE = 'absolute -top-3 right-2';

/** By `Placed.form`. */
export const NODE_TYPES = {
  card: flowNode((view) => <Card view={view} />),
  frame: flowNode((view) => <Frame view={view} />),
  grid: flowNode((view, item) => (
    <Frame view={view} solid>
      <CellGrid whole={item} caption={view.caption} />
      <RetryMark view={view} className={MARK_PLACE} />
    </Frame>
  )),
  lane: Lane,
};

function flowNode(
  draw: (view: ItemView, item: Item) => ReactNode,
): (props: NodeProps<Node<{ item: Item }>>) => ReactNode {
  return function FlowNode({ data: { item } }) {
    return (
      <>
        {draw(useItemView(item, true), item)}
        {/* React Flow draws an edge only between handles. */}
        <Handle type="target" position={Position.Left} isConnectable={false} className="invisible" />
        <Handle type="source" position={Position.Right} isConnectable={false} className="invisible" />
      </>
    );
  };
}

function Card({ view }: { view: ItemView }): ReactNode {
  const { preview, onFold } = use(GraphContext);
  const { caption, status, statusLabel: label, hasFailure: failed } = view;
  const folded = view.kind !== 'step' && view.canOpen;
  const repeatsName = view.templateName === view.ownName && !preview;
  const fallback = view.hook ? hookName(view.hook) : repeatsName ? label : view.templateName;
  return (
    <Box
      view={view}
      className={
        status === 'not-started'
          ? 'border-dashed bg-canvas in-data-preview:border-solid in-data-preview:bg-surface'
          : 'bg-surface'
      }
    >
      {folded && (
        <div className="absolute inset-x-1.5 top-full mt-px h-1 rounded-b-md border border-t-0 border-inherit bg-inherit" />
      )}
      <div className={clsx('relative h-full overflow-hidden rounded-[5px] px-2.5 pt-1.5', failed && 'bg-failed/7')}>
        <Title view={view} />
        <div className="flex h-4 items-center gap-1.5 pl-6">
          <span title={caption} className={clsx('flex-1 truncate text-xs', failed ? 'text-failed' : 'text-muted')}>
            {caption || fallback || label}
          </span>
          <ItemBadges view={view} />
          {folded && <FoldButton view={view} onFold={onFold} open={false} className="-mr-1.5 -ml-1" />}
        </div>
        <ItemProgress
          view={view}
          className={clsx(
            'pointer-events-none absolute inset-x-0 bottom-0 h-0.75',
            status !== 'running' && 'bg-transparent!',
            isQuiet(status) && 'opacity-0',
          )}
        />
      </div>
      <RetryMark view={view} className={MARK_PLACE} />
    </Box>
  );
}

/** A full bar under every finished card would only be noise; its value stays for screen readers. */
function isQuiet(status: Status): boolean {
  return status === 'succeeded' || status === 'skipped';
}

function Frame({ view, solid, children }: { view: ItemView; solid?: boolean; children?: ReactNode }): ReactNode {
  const { onFold } = use(GraphContext);
  const { status } = view;
  return (
    <Box
      view={view}
      frame
      className={clsx(solid ? 'bg-surface' : 'bg-sunken/55', status === 'not-started' && 'border-dashed')}
    >
      <div className="pointer-events-auto flex h-8 items-center gap-1.5 pr-1 pl-2.5">
        <div className="relative min-w-0 flex-1">
          <Title view={view} />
        </div>
        <ItemProgress
          view={view}
          className={clsx('h-1 w-8 shrink-0 rounded-full', status !== 'running' && 'sr-only')}
        />
        <ItemBadges view={view} />
        <FoldButton view={view} onFold={onFold} open />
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

function Box(props: { view: ItemView; frame?: boolean; className: string; children: ReactNode }): ReactNode {
  const { view, frame, className, children } = props;
  const { currentId } = use(GraphContext);
  const { status, isFaded } = view;
  const isCurrent = currentId === view.id;
  const border =
    isCurrent || (view.mark && !frame)
      ? 'border-accent ring-1 ring-accent'
      : view.hasFailure
        ? 'border-failed/55'
        : frame
          ? 'border-border-strong/60'
          : status === 'suspended'
            ? 'border-suspended/60'
            : 'border-border-strong/80 hover:border-muted/70';
  return (
    <fieldset
      aria-label={view.label}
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

function Title({ view }: { view: ItemView }): ReactNode {
  const { select } = useOutlineActions();
  const { status } = view;
  return (
    <div className="flex h-5 items-center gap-2">
      <StatusGlyph status={status} />
      {/* Its ::after stretches over the card, so that all of it can be clicked with no button inside another. */}
      <button
        type="button"
        aria-pressed={view.isSelected}
        title={view.label}
        onClick={() => select(view.id)}
        className={clsx(
          'min-w-0 flex-1 text-left font-medium outline-none after:absolute after:inset-0 after:rounded-[5px]',
          'after:-outline-offset-2 after:outline-accent focus-visible:after:outline-2',
          (status === 'not-started' || status === 'skipped') && 'text-muted in-data-preview:text-text',
        )}
      >
        <MiddleTruncate text={titleOf(view)} keep={6} />
      </button>
      <ItemDuration view={view} />
    </div>
  );
}

/** The frame around an item already names its loop, so a long name keeps only what tells the items apart. */
function titleOf({ label, ownName }: ItemView): string {
  const prefix = `${ownName}(`;
  return label.length > MAX_TITLE_LENGTH && label.startsWith(prefix) ? label.slice(prefix.length, -1) : label;
}

function hookName(hook: string): string {
  return hook === 'exit' ? 'Exit handler' : `Hook ${hook}`;
}
