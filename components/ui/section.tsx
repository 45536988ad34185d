import type { ReactNode } from 'react';

export function Section({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section aria-label={title} className="card flex min-w-0 flex-col overflow-hidden">
      <div className="flex min-h-10 flex-wrap items-center justify-between gap-x-4 border-b px-4">
        <h2 className="font-medium">{title}</h2>
        <div className="text-xs text-muted">{aside}</div>
      </div>
      {children}
    </section>
  );
}
