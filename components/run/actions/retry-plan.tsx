import clsx from 'clsx';
import type { ReactNode } from 'react';
import { groupBy } from '@/lib/base/maps';
import { formatCount, plural } from '@/lib/format/quantities';
import { PLANNED_ACTIONS, type PlannedStep, type RetryPreview } from '@/lib/model/retry';
import { PLAN_TITLES } from '@/lib/views/retry-preview';
import { Badge } from '../../ui/badge';
import { Skeleton } from '../../ui/states';

const NAMED_STEPS = 8;
const REASONS_SHOWN = 6;

export function RetryPlan({ preview, stale }: { preview?: RetryPreview; stale: boolean }): ReactNode {
  if (!preview) return <Skeleton className="h-28" />;
  const byAction = groupBy(preview.steps, ({ action }) => action);
  return (
    <section
      aria-label="What the retry does"
      aria-busy={stale}
      className={clsx('card divide-y transition-opacity', stale && 'opacity-60')}
    >
      {PLANNED_ACTIONS.map((action) => (
        <Part key={action} action={action} steps={byAction.get(action) ?? []} />
      ))}
      <p className="px-3 py-2 text-xs text-muted">Earlier attempts and their logs stay readable.</p>
    </section>
  );
}

function Part({ action, steps }: { action: PlannedStep['action']; steps: readonly PlannedStep[] }): ReactNode {
  const groups = [...groupBy(steps, ({ reason }) => reason)];
  const unshown = groups.slice(REASONS_SHOWN).reduce((sum, [, each]) => sum + each.length, 0);
  return (
    steps.length > 0 && (
      <div className="space-y-1.5 px-3 py-2">
        <h3 className={clsx('font-medium', action === 'fail' && 'text-failed')}>
          {PLAN_TITLES[action]} <span className="text-muted tabular-nums">{formatCount(steps.length)}</span>
        </h3>
        {groups.slice(0, REASONS_SHOWN).map(([reason, each]) => (
          <p key={reason ?? ''} className="flex flex-wrap items-center gap-1 text-muted">
            {each.slice(0, NAMED_STEPS).map(({ step }, index) => (
              <Badge key={index} className="text-text!">
                {step}
              </Badge>
            ))}
            {each.length > NAMED_STEPS && <span>and {formatCount(each.length - NAMED_STEPS)} more</span>}
            {reason && <span className="min-w-0 pl-1 text-xs wrap-anywhere">{reason}</span>}
          </p>
        ))}
        {unshown > 0 && <p className="text-xs text-muted">and {plural(unshown, 'more step')}</p>}
      </div>
    )
  );
}
