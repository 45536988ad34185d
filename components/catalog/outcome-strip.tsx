import clsx from 'clsx';
import type { ReactNode } from 'react';
import { RECENT_RUNS, type RunOutcome } from '@/lib/catalog/entries';
import { runPath } from '@/lib/format/paths';
import { Link } from '../ui/navigation';
import { statusColor } from '../ui/status';

/** Newest first. Failures are taller, and so are runs that needed a retry, so the strip reads in greyscale. */
export function OutcomeStrip({ outcomes }: { outcomes: readonly RunOutcome[] }): ReactNode {
  const slots = Array.from({ length: RECENT_RUNS }, (_, index) => outcomes[index]);
  const succeeded = outcomes.filter(({ status }) => status === 'succeeded').length;
  const retried = outcomes.filter((each) => each.retried).length;
  const caveat = retried > 0 ? `, ${retried} of them only after a retry` : '';
  return (
    <>
      <span className="sr-only">
        {outcomes.length > 0 ? `${succeeded} of the last ${outcomes.length} succeeded${caveat}` : 'No runs'}
      </span>
      <div aria-hidden className="flex h-4 items-end">
        {slots.map((outcome, index) =>
          outcome ? (
            <Link
              key={index}
              tabIndex={-1}
              href={runPath(outcome)}
              title={`${outcome.name}: ${outcome.label}${outcome.retried ? ' after a retry' : ''}`}
              className={clsx(
                'flex h-full items-end px-px hover:opacity-70',
                statusColor(outcome.retried ? 'waiting' : outcome.status),
              )}
            >
              <span
                className={clsx(
                  'w-1 rounded-xs bg-current md:w-1.5',
                  ['failed', 'error'].includes(outcome.status) ? 'h-4' : outcome.retried ? 'h-3.25' : 'h-2.5',
                )}
              />
            </Link>
          ) : (
            <span key={index} className="mx-px h-1 w-1 rounded-xs bg-border md:w-1.5" />
          ),
        )}
      </div>
    </>
  );
}
