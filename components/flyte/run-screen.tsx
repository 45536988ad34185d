'use client';
import clsx from 'clsx';
import { CornerDownRight, ListTree } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { type ActionView, openBelow, treeOrder } from '@/lib/flyte/runs';
import type { ObjectKey } from '@/lib/model/objects';
import { Duration } from '../live/time';
import { useLiveValue } from '../live/use-topic';
import { ButtonLink } from '../ui/button';
import { setSearchParams } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { EmptyState, ErrorState, Skeleton } from '../ui/states';
import { StatusGlyph } from '../ui/status';
import { ActionPanel } from './action-panel';

const CRUMBS = [{ label: 'Flyte runs', href: '/flyte' }];
const INDENT_REM = 1.25;
const MAX_INDENT = 8;

type ActionRow = { action: ActionView; depth: number };

export function FlyteRunScreen({ namespace, name }: ObjectKey): ReactNode {
  const { value, fault } = useLiveValue('flyteRun', { namespace, name });
  const rows = value && treeOrder(Object.values(value));
  const chosen = useSearchParams().get('action');
  const selected = (rows?.find(({ action }) => action.actionName === chosen) ?? rows?.[0])?.action;
  return (
    <>
      <PageHeader crumbs={CRUMBS} title={name}>
        <span className="text-muted">{namespace}</span>
      </PageHeader>
      {fault ? (
        <ErrorState title="The run could not be read" error={fault} className="m-4" />
      ) : !value || !rows ? (
        <Skeleton className="m-4 h-32" />
      ) : selected ? (
        <div className="flex min-h-0 flex-1 max-md:flex-col">
          <ol aria-label="Actions" className="min-w-0 overflow-y-auto bg-surface py-1 max-md:max-h-1/3 md:flex-1">
            {rows.map((row) => (
              <ActionRow key={row.action.name} {...row} isSelected={row.action === selected} />
            ))}
          </ol>
          <ActionPanel
            key={selected.name}
            action={selected}
            below={openBelow(Object.values(value), selected.actionName)}
          />
        </div>
      ) : (
        <EmptyState
          icon={ListTree}
          title="This run has no actions"
          help="flyte"
          actions={<ButtonLink href="/flyte">All Flyte runs</ButtonLink>}
        >
          An action is removed when it is aborted, or when it is older than the server keeps runs.
        </EmptyState>
      )}
    </>
  );
}

function ActionRow({ action, depth, isSelected }: ActionRow & { isSelected: boolean }): ReactNode {
  const { actionName, title, status, message, createdMs, endedMs } = action;
  return (
    <li aria-level={depth + 1}>
      <button
        type="button"
        aria-current={isSelected}
        onClick={() => setSearchParams({ action: actionName })}
        style={{ paddingLeft: `${1 + Math.min(Math.max(0, depth - 1), MAX_INDENT) * INDENT_REM}rem` }}
        className={clsx(
          'flex h-8 w-full items-center gap-2 pr-4 text-left -outline-offset-2',
          isSelected ? 'bg-accent/8' : 'hover:bg-hover',
        )}
      >
        {depth > 0 && <CornerDownRight aria-hidden className="size-3.5 shrink-0 text-border-strong" />}
        <StatusGlyph status={status} />
        <span className="max-w-1/2 shrink-0 truncate font-medium">{title}</span>
        <span className="flex-1 truncate text-muted">{status !== 'succeeded' && message}</span>
        <Duration startMs={createdMs} endMs={endedMs} className="text-muted" />
      </button>
    </li>
  );
}
