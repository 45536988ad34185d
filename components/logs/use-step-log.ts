import { useMutation } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { joinLines, type LogAddress, type LogExcerpt, type LogMessage, MAX_LINES } from '@/lib/views/logs';
import { useTopic } from '../live/use-topic';
import { fetchLogPage } from './log-api';
import type { ScrollTarget } from './log-lines';

const PAGE_LINES = 500;

export interface StepLogState {
  /** Unset until the server has answered. Its lines are an unbroken part of the log. */
  readonly log?: LogMessage;
  readonly error?: unknown;
  readonly following: boolean;
  readonly setFollowing: (following: boolean) => void;
  readonly extend: (edge: 'start' | 'end') => void;
  /** To a line, or without one to the end, from where it follows. */
  readonly jump: (line?: number) => void;
  /** The line of the last jump. */
  readonly scrollTarget?: ScrollTarget;
}

/** One step's log, held a part at a time. It opens at `line`, or else at its end. */
export function useStepLog(address: LogAddress, line: number | undefined): StepLogState {
  const [log, setLog] = useState<LogMessage>();
  const [following, setFollowing] = useState(line === undefined);
  const [scrollTarget, setScrollTarget] = useState<ScrollTarget | undefined>(line === undefined ? undefined : { line });

  const fault = useTopic('log', address, (message) =>
    setLog((previous) => {
      const before = previous?.lines ?? [];
      // Lines must not be dropped from under a reader who has scrolled up.
      const hasRoom = before.length > 0 && before.length + message.lines.length <= MAX_LINES;
      const joined = following || hasRoom ? joinLines(before, message.lines) : undefined;
      return { ...previous, ...message, lines: joined ?? (following ? message.lines : before) };
    }),
  );

  const request = useMutation({ mutationFn: (from?: number) => fetchLogPage(address, { from, count: PAGE_LINES }) });
  const mergePage = (page: LogExcerpt): void =>
    setLog((previous) => ({
      ...page,
      ...previous,
      total: Math.max(page.total, previous?.total ?? 0),
      lines: joinLines(previous?.lines ?? [], page.lines) ?? page.lines,
    }));
  // A callback given here is called only for the latest request, so a slow answer cannot undo a jump.
  const load = (from: number): void => request.mutate(from, { onSuccess: mergePage });
  // Until a jump completes the old lines are still shown, and their scroll events must be ignored.
  const isJumping = useRef(false);
  const loadJump = (from?: number): void => {
    isJumping.current = true;
    request.mutate(from, {
      onSuccess(page) {
        mergePage(page);
        setFollowing(from === undefined);
      },
      onSettled() {
        isJumping.current = false;
      },
    });
  };
  const [first = 1, last = 0] = [log?.lines[0]?.number, log?.lines.at(-1)?.number];
  const fetchScrollTarget = useEffectEvent((to: number | undefined) => {
    if (to !== undefined && (to < first || to > last)) loadJump(Math.max(1, to - PAGE_LINES / 2));
  });
  useEffect(() => fetchScrollTarget(scrollTarget?.line), [scrollTarget]);

  const scrollToLine = (to: number | undefined): void => {
    setFollowing(to === undefined);
    setScrollTarget(to === undefined ? undefined : { line: to });
  };
  const [lineBefore, setLineBefore] = useState(line);
  if (line !== lineBefore) {
    setLineBefore(line);
    if (line !== undefined) scrollToLine(line);
  }

  return {
    log,
    error: fault ?? request.error ?? undefined,
    following,
    setFollowing(wanted) {
      if (!isJumping.current) setFollowing(wanted && last >= (log?.total ?? 0));
    },
    jump(to) {
      scrollToLine(to);
      if (to === undefined) loadJump();
    },
    scrollTarget,
    extend(edge) {
      if (isJumping.current || request.isPending || !log || log.lines.length === 0) return;
      if (edge === 'start' && first > 1) load(Math.max(1, first - PAGE_LINES));
      if (edge === 'end' && last < log.total) load(last + 1);
    },
  };
}
