import { type UseQueryResult, useQuery, useQueryClient } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { RUNTIME_EFFECTS, RUNTIME_NAMES } from '@/lib/api/runtimes';
import type { RuntimeStatus } from '@/lib/api/settings';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { toast } from '../ui/toast';
import { useAction } from '../ui/use-action';
import { toStartRuns, useBlockedReason } from './rights';
import { useSettings } from './settings';

const PATH = '/api/headway/runtime';

/** It has no data on a cluster. */
export function useRuntimeStatus(): UseQueryResult<RuntimeStatus> {
  const { mode } = useSettings();
  return useQuery({ queryKey: [PATH], queryFn: ({ signal }) => api(PATH, { signal }), enabled: mode === 'local' });
}

/** Lets steps run outside their images, or takes that back. */
export function RuntimeChoiceButton({ status, size }: { status: RuntimeStatus; size?: 'sm' }): ReactNode {
  const queries = useQueryClient();
  const { runtime, choice } = status;
  const allows = choice === 'needed';
  const action = useAction(() => api<RuntimeStatus>(PATH, { method: 'PUT', body: allows ? { runtime } : {} }), {
    onSuccess(chosen) {
      queries.setQueryData([PATH], chosen);
      if (allows) toast(`From now on, steps run ${RUNTIME_NAMES[runtime]}. You can undo this in Settings.`);
    },
    failure: 'The choice could not be saved',
  });
  const blockedReason = useBlockedReason(toStartRuns(''));
  if (!allows && choice !== 'saved') return null;
  return (
    <Button
      size={size}
      variant={allows ? 'primary' : 'secondary'}
      tooltip={allows && `From now on, steps ${RUNTIME_EFFECTS[runtime]}. You can undo this in Settings.`}
      disabledReason={blockedReason}
      busy={action.isPending}
      onClick={() => action.start()}
    >
      {allows ? `Run steps ${RUNTIME_NAMES[runtime]}` : 'Withdraw this choice'}
    </Button>
  );
}
