import clsx from 'clsx';
import { Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { isRecord } from '@/lib/model/json';
import { NoReplyError } from './api';
import { CopyButton } from './copy-button';

/** Shows after 150 ms, so that a quick answer does not flicker. */
export function Skeleton({ className }: { className?: string }): ReactNode {
  return <div aria-hidden className={clsx('animate-appear rounded-sm bg-sunken', className)} />;
}

interface EmptyStateProps {
  icon?: LucideIcon;
  title: ReactNode;
  children?: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ icon: Icon, title, children, actions }: EmptyStateProps): ReactNode {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-1 px-6 py-16 text-center">
      {Icon && (
        <div className="card mb-3 grid size-10 place-items-center rounded-lg text-muted">
          <Icon aria-hidden className="size-4.5" />
        </div>
      )}
      <h2 className="text-base font-semibold wrap-anywhere">{title}</h2>
      {children && <div className="text-muted wrap-anywhere">{children}</div>}
      {actions && <div className="mt-4 flex flex-wrap justify-center gap-2">{actions}</div>}
    </div>
  );
}

interface ErrorStateProps {
  /** What could not be done. */
  title: string;
  /** Anything with a `message`. */
  error: unknown;
  /** What to do next. */
  children?: ReactNode;
  className?: string;
}

export function ErrorState({ title: refusal, error, children, className }: ErrorStateProps): ReactNode {
  const title = error instanceof NoReplyError ? NoReplyError.title : refusal;
  const cause = isRecord(error) && typeof error.message === 'string' ? error.message : String(error);
  return (
    <div role="alert" className={clsx('flex gap-2.5 rounded-md border border-failed/30 bg-failed/5 p-3', className)}>
      <TriangleAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-failed" />
      <div className="min-w-0 flex-1 space-y-1">
        <p className="font-medium">{title}</p>
        <p className="whitespace-pre-wrap wrap-anywhere">{cause}</p>
        {children && <div className="text-muted">{children}</div>}
      </div>
      <CopyButton text={`${title}\n${cause}`} label="Copy details" />
    </div>
  );
}

export function Notice(props: { warning?: boolean; children: ReactNode; className?: string }): ReactNode {
  const Icon = props.warning ? TriangleAlert : Info;
  const tint = props.warning ? 'border-waiting/30 bg-waiting/5' : 'bg-hover';
  return (
    <div className={clsx('flex gap-2.5 rounded-md border px-3 py-2', tint, props.className)}>
      <Icon aria-hidden className={clsx('mt-0.75 size-3.5 shrink-0', props.warning ? 'text-waiting' : 'text-muted')} />
      <div className="min-w-0 flex-1 wrap-anywhere">{props.children}</div>
    </div>
  );
}
