import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

/** A small quiet label: "cached", a parameter, a count. */
export function Badge({ className, ...props }: ComponentProps<'span'>): ReactNode {
  return (
    <span
      className={clsx(
        'inline-block max-w-full truncate rounded-sm bg-sunken px-1.5 py-0.5 align-middle text-xs text-muted',
        className,
      )}
      {...props}
    />
  );
}

export function Kbd({ children }: { children: ReactNode }): ReactNode {
  return (
    <kbd className="inline-flex h-4.5 min-w-4.5 items-center justify-center rounded-sm border bg-surface px-1 font-sans text-xs text-muted">
      {children}
    </kbd>
  );
}
