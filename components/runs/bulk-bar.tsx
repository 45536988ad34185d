'use client';
import { X } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { BULK_ACTIONS, type BulkAction } from '@/lib/api/bulk';
import { formatCount } from '@/lib/format/quantities';
import { rightFor } from '@/lib/views/actions';
import { useBlockedReason, useDenials } from '../shell/rights';
import { Button, IconButton } from '../ui/button';
import { useShortcuts } from '../ui/use-shortcuts';
import { BULK_ACTION_VIEWS } from './bulk-actions';
import { BulkDialog, type BulkRequest } from './bulk-dialog';
import type { RowSelection } from './selection';
import type { RunsQuery } from './use-runs-query';

export function BulkBar({
  selection,
  query,
  total,
}: {
  selection: RowSelection;
  query: RunsQuery;
  total: number;
}): ReactNode {
  const { runs, everything } = selection;
  const [request, setRequest] = useState<BulkRequest>();
  const unavailable = useBlockedReason();
  const namespaces = [...new Set(runs.map(({ namespace }) => namespace))];
  const needs = BULK_ACTIONS.flatMap((action) =>
    namespaces.map((namespace) => ({ action, verb: rightFor(action), resource: 'workflows', namespace })),
  );
  const denials = useDenials(needs);
  const actions = useRef<HTMLDivElement>(null);
  useShortcuts({ Escape: selection.clear, a: () => actions.current?.querySelector('button')?.focus() });

  function blockedReason(action: BulkAction): string | undefined {
    const reasons = runs.map(({ phase }) => BULK_ACTION_VIEWS[action].skipReason?.(phase));
    const denied = denials.filter((_, index) => needs[index]?.action === action);
    if (unavailable || everything) return unavailable;
    if (denied.every(Boolean)) return denied[0];
    return reasons.every(Boolean) ? `The selected runs have ${reasons[0]}` : undefined;
  }

  return (
    <>
      {runs.length > 0 && (
        <section
          aria-label="Selected runs"
          className="popup absolute inset-x-3 bottom-12 z-20 mx-auto flex w-fit flex-wrap items-center gap-1 p-1.5"
        >
          <IconButton icon={X} label="Clear the selection" onClick={selection.clear} />
          <span className="pr-1 font-medium tabular-nums">
            {everything ? `All ${formatCount(total)} matching` : `${runs.length} selected`}
          </span>
          {!everything && total > runs.length && (
            <Button
              variant="ghost"
              className="text-accent!"
              disabledReason={query.problems.length > 0 ? 'Part of the search was not understood' : undefined}
              onClick={selection.selectEverything}
            >
              Select all {formatCount(total)} matching
            </Button>
          )}
          <span aria-hidden className="mx-1 h-4 border-l max-md:m-0 max-md:h-0 max-md:basis-full" />
          <div ref={actions} className="contents">
            {BULK_ACTIONS.map((action) => (
              <Button
                key={action}
                variant="ghost"
                className="text-text! max-md:px-1.5"
                icon={BULK_ACTION_VIEWS[action].icon}
                disabledReason={blockedReason(action)}
                onClick={() => setRequest({ action, scope: everything ? query.filter : runs })}
              >
                {BULK_ACTION_VIEWS[action].label}
              </Button>
            ))}
          </div>
        </section>
      )}
      {request && <BulkDialog {...request} onDone={selection.clear} onClose={() => setRequest(undefined)} />}
    </>
  );
}
