import { useQueryClient } from '@tanstack/react-query';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { runApiPath } from '@/lib/format/paths';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { RetryPreview, RetryRequest } from '@/lib/model/retry';
import { retryMarks } from '@/lib/views/retry-preview';
import { useSettings } from '../../shell/settings';
import { api } from '../../ui/api';
import { ErrorState, Notice } from '../../ui/states';
import { useOutline, useRunPage } from '../store/run-store';
import { Confirmation } from './confirmation';
import { RetryPlan } from './retry-plan';
import { TemplateChoice } from './template-choice';
import { PREVIEW_KEY, useRetryPreview } from './use-retry-preview';

interface PlannedRetryProps {
  request: RetryRequest;
  title?: string;
  description?: string;
  label?: string;
  /** Fields that stand above the plan. */
  lead?: ReactNode;
  children?: ReactNode;
}

/** The server carries out the plan that is shown, or nothing. */
export function PlannedRetry({ request, lead, children, ...words }: PlannedRetryProps): ReactNode {
  const { key, run, setMarks } = useRunPage();
  const { outline } = useOutline();
  const queries = useQueryClient();
  const [isOver] = useState(hasEnded(run.status.phase));
  const mayRenew = useSettings().mode !== 'attach' && isOver;
  const current = useRetryPreview(mayRenew ? { currentTemplates: true } : undefined);
  const changes = current.preview?.changes ?? [];
  // An edit takes the stored templates as they are now.
  const isEdit = request.edit !== undefined;
  const [prefersCurrent, setPrefersCurrent] = useState(true);
  const asked = { ...request, currentTemplates: (changes.length > 0 && (prefersCurrent || isEdit)) || undefined };
  const isDecided = !mayRenew || current.isCurrent || current.error !== null;
  const { preview, error, isCurrent } = useRetryPreview(asked);
  const mark = useEffectEvent((shown?: RetryPreview) =>
    setMarks(shown && isOver ? retryMarks(outline, shown) : undefined),
  );
  useEffect(() => {
    mark(preview);
    return () => mark(undefined);
  }, [preview]);

  const act = (): Promise<unknown> =>
    api(runApiPath(key, 'retry'), { body: { ...asked, expect: preview?.id } }).catch((refusal: unknown) => {
      void queries.invalidateQueries({ queryKey: [PREVIEW_KEY] });
      throw refusal;
    });
  const isSettled = isCurrent && isDecided;
  return (
    <Confirmation
      action="retry"
      {...words}
      isWide={changes.length > 0 || lead !== undefined}
      blockedReason={error?.message ?? (isSettled ? undefined : 'Working out what it would do…')}
      act={act}
    >
      {lead}
      {changes.length > 0 && (
        <TemplateChoice
          changes={changes}
          usesCurrent={prefersCurrent || isEdit}
          onChange={isEdit ? undefined : setPrefersCurrent}
        />
      )}
      {current.error && !error && isFailure(run.status.phase) && (
        <Notice warning>The current templates cannot be used, so the run keeps its own: {current.error.message}</Notice>
      )}
      {error ? (
        <ErrorState title="This cannot be done as it stands" help="continuing" error={error} />
      ) : (
        isOver && <RetryPlan preview={preview} stale={!isSettled} />
      )}
      {children}
    </Confirmation>
  );
}
