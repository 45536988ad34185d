'use client';
import { Menu as Base } from '@base-ui/react/menu';
import clsx from 'clsx';
import { Check, type LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';

interface MenuProps {
  /** A Button. */
  trigger: ReactElement;
  side?: 'top' | 'right' | 'bottom';
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, side = 'bottom', align = 'end', children }: MenuProps): ReactNode {
  return (
    <Base.Root>
      <Base.Trigger render={trigger} />
      <Base.Portal>
        <Base.Positioner side={side} align={align} sideOffset={6} className="z-50">
          <Base.Popup className="popup max-h-(--available-height) max-w-80 min-w-44 overflow-y-auto p-1">
            {children}
          </Base.Popup>
        </Base.Positioner>
      </Base.Portal>
    </Base.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  onSelect: () => void;
  /** A second, quieter line. */
  description?: string;
  /** Makes it unavailable, and is shown in place of the description. */
  disabledReason?: string;
  danger?: boolean;
  checked?: boolean;
  children: ReactNode;
}

export function MenuItem(props: MenuItemProps): ReactNode {
  const { icon: Icon, onSelect, description, disabledReason, danger, checked, children } = props;
  const note = disabledReason ?? description;
  return (
    <Base.Item
      disabled={disabledReason !== undefined}
      onClick={onSelect}
      aria-current={checked || undefined}
      className={clsx(
        'flex cursor-pointer gap-2 rounded-md px-2 py-1.5 outline-none select-none data-highlighted:bg-sunken',
        'data-disabled:cursor-not-allowed data-disabled:opacity-55',
        danger && 'text-failed',
      )}
    >
      {Icon && <Icon aria-hidden className={clsx('mt-0.75 size-3.5 shrink-0', !danger && 'text-muted')} />}
      <span className="min-w-0 flex-1 wrap-anywhere">
        {children}
        {note && <span className="block text-xs text-muted">{note}</span>}
      </span>
      {checked && <Check aria-hidden className="mt-0.75 size-3.5 shrink-0" />}
    </Base.Item>
  );
}

export function MenuSeparator(): ReactNode {
  return <Base.Separator className="-mx-1 my-1 h-px bg-border" />;
}
