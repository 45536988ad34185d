// Buttons follow the caller's rights. The server checks again as it acts.
import { useQueries } from '@tanstack/react-query';
import type { Rights } from '@/lib/views/actions';
import { useOfflineReason } from '../live/use-connection';
import { api } from '../ui/api';
import { useSettings } from './settings';

const FRESH_MS = 30_000;

export interface Need {
  readonly verb: keyof Rights;
  /** A kind's plural. */
  readonly resource: string;
  readonly namespace: string;
  readonly name?: string;
}

export function useReadOnlyReason(): string | undefined {
  return useSettings().rights === 'read-only' ? 'You are signed in with the read-only token' : undefined;
}

/** For each need, why it is denied. One that is not known yet is not. */
export function useDenials(needs: readonly Need[]): (string | undefined)[] {
  const readOnly = useReadOnlyReason();
  const enabled = useSettings().rights === undefined;
  const keyOf = ({ resource, namespace, name }: Need): string => JSON.stringify({ resource, namespace, name });
  const keys = [...new Set(needs.map(keyOf))];
  const answers = useQueries({
    queries: keys.map((key) => ({
      queryKey: ['rights', key],
      queryFn: () => api<Rights>('/api/headway/rights', { query: JSON.parse(key) }),
      staleTime: FRESH_MS,
      enabled,
    })),
  });
  return needs.map((need) => {
    const isDenied = answers[keys.indexOf(keyOf(need))]?.data?.[need.verb] === false;
    const place = need.namespace ? `in ${need.namespace}` : 'across the cluster';
    return readOnly ?? (isDenied ? `You may not ${need.verb} ${need.resource} ${place}` : undefined);
  });
}

/** Why an action that needs all of these cannot work just now: for a Button's `disabledReason`. */
export function useBlockedReason(...needs: readonly Need[]): string | undefined {
  const [offline, readOnly] = [useOfflineReason(), useReadOnlyReason()];
  const denial = useDenials(needs).find(Boolean);
  return offline ?? readOnly ?? denial;
}

export function toStartRuns(namespace: string): Need {
  return { verb: 'create', resource: 'workflows', namespace };
}
