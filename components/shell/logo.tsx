import type { ReactNode } from 'react';

export function Logo({ size = 24 }: { size?: number }): ReactNode {
  return (
    <svg aria-hidden viewBox="0 0 24 24" width={size} height={size}>
      <rect width="24" height="24" rx="6" className="fill-text" />
      <g fill="none" strokeWidth="2.2" strokeLinecap="round" strokeLinejoin="round" className="stroke-surface">
        <path d="m6.5 7.5 4.5 4.5-4.5 4.5" opacity="0.45" />
        <path d="m13 7.5 4.5 4.5-4.5 4.5" />
      </g>
    </svg>
  );
}
