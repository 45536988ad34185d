import clsx from 'clsx';
import { Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { HelpTopic } from '@/lib/manual/topics';
import { isRecord } from '@/lib/model/json';
import { NoReplyError } from './api';
import { CopyButton } from './copy-button';
import { HelpLink } from './help-link';

/** Shows after 150 ms, so that a quick answer does not flicker. */
export function Skeleton({ className }: { className?: string }): ReactNode {
  return <div aria-hidden className={clsx('animate-appear rounded-sm bg-sunken', className)} />;
}

interface EmptyStateProps {
  icon?: LucideIcon;
  title: ReactNode;
  children?: ReactNode;
  actions?: ReactNode;
  help?: HelpTopic;
}

export function EmptyState({ icon: Icon, title, children, actions, help }: EmptyStateProps): ReactNode {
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
      {help && (
        <p className="mt-3">
          <HelpLink topic={help} />
        </p>
      )}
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
  /** Where to read on, unless the kind of error has a page of its own. */
  help?: HelpTopic;
  className?: string;
}

/** By the code of a live topic's fault, and by the status of a request. */
const HELP_BY_CAUSE: Partial<Record<string, HelpTopic>> = {
  Forbidden: 'rights',
  403: 'rights',
  TooLarge: 'limits',
  413: 'limits',
  TooManyRequests: 'limits',
  429: 'limits',
  Unavailable: 'server',
  503: 'server',
};

export function ErrorState({ title: refusal, error, children, help, className }: ErrorStateProps): ReactNode {
  const title = error instanceof NoReplyError ? NoReplyError.title : refusal;
  const cause = isRecord(error) && typeof error.message === 'string' ? error.message : String(error);
  const topic = (isRecord(error) && HELP_BY_CAUSE[String(error.code ?? error.status)]) || help;
  return (
    <div role="alert" className={clsx('flex gap-2.5 rounded-md border border-failed/30 bg-failed/5 p-3', className)}>
      <TriangleAlert aria-hidden className="mt-0.5 size-4 shrink-0 text-failed" />
      <div className="min-w-0 flex-1 space-y-1">
        <p className="font-medium">{title}</p>
        <p className="whitespace-pre-wrap wrap-anywhere">{cause}</p>
        {children && <div className="text-muted">{children}</div>}
        {topic && <HelpLink topic={topic} />}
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
