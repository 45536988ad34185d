import { useMemo } from 'react';
import { compareConcerns, type Episode } from '@/lib/attention/concern';
import { hasEnded } from '@/lib/model/phases';
import { useLiveValue } from '../../live/use-topic';
import { useRunPage } from './run-store';

/** What the run's own state does not tell: a deadlock, a suspicion, or a schedule that it holds up. */
export function useConcerns(): readonly Episode[] {
  const { namespace, name, uid, phase } = useRunPage().summary;
  const { value } = useLiveValue('attention', hasEnded(phase) ? undefined : { about: { namespace, name, uid } });
  return useMemo(
    () =>
      Object.values(value?.episodes ?? {})
        .filter(({ kind }) => kind !== 'failed' && kind !== 'approval')
        .sort(compareConcerns),
    [value],
  );
}
