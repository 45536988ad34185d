import type { MouseEvent, ReactNode } from 'react';
import { withBasePath } from '@/lib/api/base-path';
import { useNavigate } from '../ui/navigation';

export const AXIS = {
  tick: { fill: 'var(--color-muted)', fontSize: 11 },
  tickLine: false,
  axisLine: false,
} as const;

export const CHART_MARGIN = { top: 12, right: 20, bottom: 0, left: 0 };

const DAY_FORMAT = new Intl.DateTimeFormat('en-GB', { day: 'numeric', month: 'short' });

export function dayLabel(ms: number): string {
  return DAY_FORMAT.format(ms);
}

export function Legend({ items }: { items: readonly (readonly [label: string, swatch: ReactNode])[] }): ReactNode {
  return (
    <ul aria-label="Legend" className="flex flex-wrap gap-x-4 px-4 pb-3 text-xs text-muted">
      {items.map(([label, swatch]) => (
        <li key={label} className="flex items-center gap-1.5">
          <svg aria-hidden viewBox="-6 -6 12 12" className="size-3">
            {swatch}
          </svg>
          {label}
        </li>
      ))}
    </ul>
  );
}

/** The list of runs has the same links for the keyboard, which would otherwise have to pass every mark. */
export function MarkLink(props: { path: string; label: string; detail?: string; children: ReactNode }): ReactNode {
  return (
    <a href={withBasePath(props.path)} data-path={props.path} aria-label={props.label} tabIndex={-1} className="group">
      <title>{[props.label, props.detail].filter(Boolean).join('\n')}</title>
      {props.children}
    </a>
  );
}

/** One handler for all marks, since hundreds of the router's own links are slow to draw. */
export function Marks({ children }: { children: ReactNode }): ReactNode {
  const navigate = useNavigate();
  const follow = (event: MouseEvent): void => {
    const path = event.target instanceof Element && event.target.closest('a')?.dataset.path;
    if (!path || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(path);
  };
  return <div onClickCapture={follow}>{children}</div>;
}
