'use client';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useLiveValue } from '../live/use-topic';
import { Link } from '../ui/navigation';
import { Logo } from './logo';
import { ATTENTION, useSections } from './sections';
import { useTitleCount } from './use-title-count';

/** A column at the left; on a phone, a bar at the bottom. `children` are the tools at its far end. */
export function Rail({ children }: { children: ReactNode }): ReactNode {
  const path = usePathname();
  const sections = useSections();
  const { value: count = 0 } = useLiveValue('attentionCount', {});
  useTitleCount(count);
  return (
    <nav
      aria-label="Main"
      className="flex shrink-0 items-center max-md:h-13 max-md:border-t max-md:px-1 md:gap-1 md:w-18 md:flex-col md:border-r md:pb-2"
    >
      <Link href="/workflows" aria-label="Headway" className="mt-3 mb-3 rounded-md max-md:hidden">
        <Logo />
      </Link>
      {sections.map(({ label, href, icon: Icon, paths }) => (
        <Link
          key={href}
          href={href}
          aria-current={paths.test(path) ? 'page' : undefined}
          className="relative flex flex-col items-center justify-center gap-0.5 rounded-md text-muted transition-colors hover:text-text aria-[current]:text-text max-md:h-11 max-md:flex-1 md:h-12 md:w-16 md:hover:bg-hover md:aria-[current]:bg-border/70"
        >
          <Icon aria-hidden className="size-4" />
          <span className="text-[11px]/4 font-medium max-[30rem]:text-[9px]/4">{label}</span>
          {href === ATTENTION.href && count > 0 && (
            <span className="absolute top-0.5 left-1/2 ml-1 min-w-4 rounded-full bg-failed px-1 text-center text-[10px]/4 font-semibold text-surface tabular-nums">
              {count > 99 ? '99+' : count}
            </span>
          )}
        </Link>
      ))}
      <div className="flex gap-1 md:mt-auto md:flex-col">{children}</div>
    </nav>
  );
}
