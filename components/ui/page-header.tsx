import type { ReactNode } from 'react';
import { Link } from './navigation';

interface PageHeaderProps {
  /** The pages above this one. Phones leave them out. */
  crumbs?: readonly { label: string; href: string }[];
  title: ReactNode;
  /** Stands beside the title: a status, a count. */
  children?: ReactNode;
  actions?: ReactNode;
}

export function PageHeader({ crumbs = [], title, children, actions }: PageHeaderProps): ReactNode {
  return (
    <header className="flex min-h-12 shrink-0 flex-wrap items-center gap-x-3 gap-y-1 border-b bg-surface px-4 py-2">
      <div className="flex max-w-full min-w-0 items-center gap-2">
        {crumbs.map(({ label, href }) => (
          <span key={href} className="flex shrink-0 items-center gap-2 text-muted max-md:hidden">
            <Link href={href} className="rounded-sm transition-colors hover:text-text">
              {label}
            </Link>
            <span aria-hidden className="text-border-strong">
              /
            </span>
          </span>
        ))}
        <h1 className="min-w-0 truncate text-base font-semibold tracking-tight">{title}</h1>
      </div>
      {children}
      {actions && <div className="ml-auto flex items-center gap-2">{actions}</div>}
    </header>
  );
}
