import type { ReactNode } from 'react';

export function LogFooter({ text, children }: { text: string; children?: ReactNode }): ReactNode {
  return (
    <div className="flex min-h-8 shrink-0 items-center gap-1 border-t px-3 py-1 text-xs text-muted">
      <span className="min-w-0 flex-1 tabular-nums">{text}</span>
      {children}
    </div>
  );
}

/** Stands where the lines would. */
export function LogPlaceholder({ children }: { children?: ReactNode }): ReactNode {
  return <p className="grid flex-1 animate-appear place-items-center p-6 text-center text-muted">{children}</p>;
}
