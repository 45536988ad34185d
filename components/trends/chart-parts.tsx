import type { ReactNode } from 'react';

export const AXIS = {
  tick: { fill: 'var(--color-muted)', fontSize: 11 },
  tickLine: false,
  axisLine: false,
} as const;

export const CHART_MARGIN = { top: 12, right: 20, bottom: 0, left: 0 };

export function dayLabel(ms: number): string {
  return new Date(ms).toLocaleDateString('en-GB', { day: 'numeric', month: 'short' });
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
