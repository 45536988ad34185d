import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { runApiPath } from '@/lib/format/paths';
import type { RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import type { LockState } from '@/lib/model/waits';
import type { Estimates } from '@/lib/views/estimates';
import { useLiveValue } from '../../live/use-topic';
import { api } from '../../ui/api';

const NO_NODES: readonly RunNode[] = [];

interface RunExtras {
  readonly estimates?: Estimates;
  readonly retired: readonly RunNode[];
  readonly locks?: readonly LockState[];
}

/** What the live run does not carry. The page is whole without any of it. */
export function useRunExtras({ metadata, status, nodes }: Run): RunExtras {
  const estimates = useQuery({
    queryKey: ['estimates', metadata.uid],
    queryFn: ({ signal }) => api<{ estimates?: Estimates }>(runApiPath(metadata, 'estimates'), { signal }),
    staleTime: Infinity,
  });
  const restarting =
    status.restarts && nodes.pick(nodes.group('heldUp')).filter(({ ending }) => ending?.restarts).length;
  const retired = useQuery({
    // A retry drops further nodes as it comes back to them, and a restart once its step has stopped.
    queryKey: ['retired', metadata.uid, status.epoch, status.finishedMs, restarting],
    queryFn: ({ signal }) => api<{ nodes: RunNode[] }>(runApiPath(metadata, 'attempts'), { signal }),
    enabled: status.epoch > 0,
    placeholderData: keepPreviousData,
  });
  const usesLocks =
    status.claim !== undefined || status.waits?.some(({ kind }) => kind === 'lock') || nodes.group('claiming').size > 0;
  const locks = useLiveValue('locks', usesLocks ? {} : undefined);
  return { estimates: estimates.data?.estimates, retired: retired.data?.nodes ?? NO_NODES, locks: locks.value };
}
