import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { type ReactNode, useCallback, useEffect, useEffectEvent, useLayoutEffect, useMemo, useRef } from 'react';
import { formatAbsolute, formatClock } from '@/lib/format/time';
import { type Line, sourceOf, withStyles } from '@/lib/views/logs';
import type { StyledLine } from '@/lib/views/terminal';
import { AnsiText } from './ansi-text';

const LINE_HEIGHT = 18;
const END_SLACK = 4;
/** More lines are asked for when the reader is this many from the edge of those held. */
const EDGE_LINES = 60;

export interface LineFormat {
  readonly wrap: boolean;
  readonly times: boolean;
}

/** A line to scroll to once it is loaded. Each new object scrolls once. */
export interface ScrollTarget {
  readonly line: number;
}

interface LogLinesProps extends LineFormat {
  lines: readonly Line[];
  /** Keeps the last line in sight. */
  following?: boolean;
  /** The reader scrolled away from the end, or back to it. */
  onFollowing?: (following: boolean) => void;
  onEdge?: (edge: 'start' | 'end') => void;
  marked?: number;
  scrollTarget?: ScrollTarget;
  /** What a click on a line's number does, and its description. */
  onPick: (line: Line) => void;
  pickLabel: string;
  stepOf?: (line: Line) => ReactNode;
}

export function LogLines(props: LogLinesProps): ReactNode {
  const { lines, following, onFollowing, onEdge, marked, scrollTarget, wrap } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const lastTop = useRef(0);
  const virtualizer = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => `${sourceOf(lines[index] ?? {})} ${lines[index]?.number}`, [lines]),
    estimateSize: () => LINE_HEIGHT,
    anchorTo: onFollowing ? 'end' : 'start',
    paddingStart: 8,
    paddingEnd: 8,
    overscan: 20,
  });
  const styled = useMemo(() => withStyles(lines), [lines]);
  const visible = virtualizer.getVirtualItems();
  const height = virtualizer.getTotalSize();
  const digits = String(lines.reduce((most, { number }) => Math.max(most, number), 10)).length;

  useLayoutEffect(() => {
    if (following) scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }, [following, height, lines]);

  const reached = useRef<ScrollTarget>(undefined);
  useLayoutEffect(() => {
    const index =
      scrollTarget === reached.current ? -1 : lines.findIndex(({ number }) => number === scrollTarget?.line);
    if (index < 0) return;
    reached.current = scrollTarget;
    const isVisible = virtualizer.range && index > virtualizer.range.startIndex && index < virtualizer.range.endIndex;
    if (!isVisible) virtualizer.scrollToIndex(index, { align: 'center' });
  }, [scrollTarget, lines, virtualizer]);

  const { startIndex = EDGE_LINES, endIndex = -Infinity } = virtualizer.range ?? {};
  const notifyEdges = useEffectEvent(() => {
    if (startIndex < EDGE_LINES && !following) onEdge?.('start');
    if (endIndex > lines.length - EDGE_LINES) onEdge?.('end');
  });
  useEffect(() => notifyEdges(), [startIndex, endIndex, following]);

  return (
    <div
      ref={scroller}
      role="log"
      aria-label="Log"
      aria-live="off"
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it
      tabIndex={0}
      onScroll={({ currentTarget: { scrollTop, scrollHeight, clientHeight } }) => {
        const isAtEnd = scrollHeight - scrollTop - clientHeight <= END_SLACK;
        if (isAtEnd || scrollTop < lastTop.current) onFollowing?.(isAtEnd);
        lastTop.current = scrollTop;
      }}
      className="min-h-0 flex-1 overflow-auto font-mono text-code -outline-offset-2 [font-variant-ligatures:none] [overflow-anchor:none]"
    >
      <div className={clsx('min-w-full', !wrap && 'w-max')} style={{ height, paddingTop: visible[0]?.start }}>
        {visible.map(({ index, key }) => {
          const line = lines[index];
          return (
            line && (
              <div key={key} ref={virtualizer.measureElement} data-index={index}>
                <LineRow
                  {...props}
                  line={line}
                  styled={styled[index]}
                  digits={digits}
                  isMarked={line.number === marked}
                />
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

function LineRow(
  props: LogLinesProps & { line: Line; styled?: StyledLine; digits: number; isMarked: boolean },
): ReactNode {
  const { line, styled, digits, isMarked, wrap, times, onPick, pickLabel, stepOf } = props;
  return (
    <div
      aria-current={isMarked || undefined}
      className="flex items-start gap-3 px-3 hover:bg-hover aria-[current]:bg-waiting/15"
    >
      {stepOf && <span className="w-56 shrink-0 text-muted select-none max-md:w-32">{stepOf(line)}</span>}
      <button
        type="button"
        tabIndex={-1}
        title={pickLabel}
        onClick={() => onPick(line)}
        style={{ width: `${digits}ch` }}
        className="shrink-0 text-right text-muted select-none hover:text-accent hover:underline"
      >
        {line.number}
      </button>
      {times && line.timeMs !== undefined && (
        <time title={formatAbsolute(line.timeMs)} className="shrink-0 text-muted select-none">
          {formatClock(line.timeMs)}
        </time>
      )}
      <span className={clsx('min-w-0 flex-1', wrap ? 'whitespace-pre-wrap wrap-anywhere' : 'whitespace-pre')}>
        <AnsiText line={line} styled={styled} />
      </span>
    </div>
  );
}
