'use client';
import type { ReactNode } from 'react';
import { MiddleTruncate } from './middle-truncate';
import { Link } from './navigation';
import { useShortcuts } from './use-shortcuts';

/** The link that stands for its row. `j` and `k` move the focus between these, so Enter opens and readers follow. */
export function RowLink(props: { href: string; text: string; prefix?: string; title?: string }): ReactNode {
  return (
    <Link data-row-link href={props.href} title={props.title} className="flex w-fit max-w-full rounded-sm font-medium">
      {props.prefix && <span className="max-w-24 shrink-0 truncate pr-1 font-normal text-muted">{props.prefix} /</span>}
      <MiddleTruncate text={props.text} />
    </Link>
  );
}

export function useRowKeys(): void {
  const move = (step: number): void => {
    const links = [...document.querySelectorAll<HTMLElement>('[data-row-link]')];
    const current = links.findIndex((link) => link.closest('tr')?.contains(document.activeElement));
    links[Math.max(0, current + step)]?.focus();
  };
  useShortcuts({
    j: () => move(1),
    k: () => move(-1),
    x: () => document.activeElement?.closest('tr')?.querySelector<HTMLElement>('[type=checkbox]')?.click(),
  });
}
