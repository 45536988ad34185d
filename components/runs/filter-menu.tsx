'use client';
import { Popover } from '@base-ui/react/popover';
import clsx from 'clsx';
import { Command } from 'cmdk';
import { Check, ChevronDown } from 'lucide-react';
import type { ReactNode } from 'react';
import { formatCount } from '@/lib/format/quantities';
import { Button } from '../ui/button';

interface FilterMenuProps {
  label: string;
  /** What is chosen, in words. */
  chosen: readonly string[];
  /** Mounted only while the menu is open. */
  children: ReactNode;
}

export function FilterMenu({ label, chosen, children }: FilterMenuProps): ReactNode {
  const [first, ...others] = chosen;
  return (
    <Popover.Root>
      <Popover.Trigger
        render={<Button variant="ghost" className={clsx('max-w-64', first && 'bg-accent/8 text-text!')} />}
      >
        {label}
        {first && (
          <>
            {':'}
            <span className="-ml-0.5 truncate font-normal"> {first}</span>
            {others.length > 0 && <span className="font-normal"> +{others.length}</span>}
          </>
        )}
        <ChevronDown aria-hidden className="size-3 shrink-0" />
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner align="start" sideOffset={6} className="z-50">
          <Popover.Popup
            aria-label={`Filter by ${label.toLowerCase()}`}
            className="popup w-72 max-w-(--available-width)"
          >
            {children}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}

interface FilterOptionProps {
  value: string;
  isChosen: boolean;
  /** Unset while it is being counted. */
  count?: number;
  onSelect: () => void;
  children: ReactNode;
}

/** Stands in a `Command.List`. */
export function FilterOption({ value, isChosen, count, onSelect, children }: FilterOptionProps): ReactNode {
  return (
    <Command.Item
      value={value}
      onSelect={onSelect}
      aria-checked={isChosen}
      className="flex min-h-8 cursor-pointer items-center gap-2 rounded-md px-2 aria-selected:bg-sunken"
    >
      <Check aria-hidden className={clsx('size-3.5 shrink-0 text-accent', !isChosen && 'invisible')} />
      <span className="min-w-0 flex-1 wrap-anywhere">{children}</span>{' '}
      <span className="text-xs text-muted tabular-nums">{count !== undefined && formatCount(count)}</span>
    </Command.Item>
  );
}
