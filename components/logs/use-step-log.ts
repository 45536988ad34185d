import { useMutation } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { HELD_LINES, joinLines, type LogAddress, type LogExcerpt, type LogMessage } from '@/lib/views/logs';
import { useTopic } from '../live/use-topic';
import { fetchLogPage } from './log-api';
import type { Goal } from './log-lines';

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
  readonly goal?: Goal;
}

/** One step's log, held a part at a time. It opens at `line`, or else at its end. */
export function useStepLog(address: LogAddress, line: number | undefined): StepLogState {
  const [log, setLog] = useState<LogMessage>();
  const [following, setFollowing] = useState(line === undefined);
  const [goal, setGoal] = useState<Goal | undefined>(line === undefined ? undefined : { line });

  const fault = useTopic('log', address, (news) =>
    setLog((held) => {
      const before = held?.lines ?? [];
      // Lines must not be dropped from under a reader who has scrolled up.
      const hasRoom = before.length > 0 && before.length + news.lines.length <= HELD_LINES;
      const joined = following || hasRoom ? joinLines(before, news.lines) : undefined;
      return { ...held, ...news, lines: joined ?? (following ? news.lines : before) };
    }),
  );

  const request = useMutation({ mutationFn: (from?: number) => fetchLogPage(address, { from, count: PAGE_LINES }) });
  const hold = (page: LogExcerpt): void =>
    setLog((held) => ({
      ...page,
      ...held,
      total: Math.max(page.total, held?.total ?? 0),
      lines: joinLines(held?.lines ?? [], page.lines) ?? page.lines,
    }));
  // A callback given here is called only for the latest request, so a slow answer cannot undo a jump.
  const load = (from: number): void => request.mutate(from, { onSuccess: hold });
  // Until a jump lands, the lines on show are those being left, and what their scrolling asks for must not count.
  const isJumping = useRef(false);
  const loadJump = (from?: number): void => {
    isJumping.current = true;
    request.mutate(from, {
      onSuccess(page) {
        hold(page);
        setFollowing(from === undefined);
      },
      onSettled() {
        isJumping.current = false;
      },
    });
  };
  const [first = 1, last = 0] = [log?.lines[0]?.number, log?.lines.at(-1)?.number];
  const fetchGoal = useEffectEvent((to: number | undefined) => {
    if (to !== undefined && (to < first || to > last)) loadJump(Math.max(1, to - PAGE_LINES / 2));
  });
  useEffect(() => fetchGoal(goal?.line), [goal]);

  const aim = (to: number | undefined): void => {
    setFollowing(to === undefined);
    setGoal(to === undefined ? undefined : { line: to });
  };
  const [lineBefore, setLineBefore] = useState(line);
  if (line !== lineBefore) {
    setLineBefore(line);
    if (line !== undefined) aim(line);
  }

  return {
    log,
    error: fault ?? request.error ?? undefined,
    following,
    setFollowing(wanted) {
      if (!isJumping.current) setFollowing(wanted && last >= (log?.total ?? 0));
    },
    jump(to) {
      aim(to);
      if (to === undefined) loadJump();
    },
    goal,
    extend(edge) {
      if (isJumping.current || request.isPending || !log || log.lines.length === 0) return;
      if (edge === 'start' && first > 1) load(Math.max(1, first - PAGE_LINES));
      if (edge === 'end' && last < log.total) load(last + 1);
    },
  };
}
