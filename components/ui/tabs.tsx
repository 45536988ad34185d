'use client';
import { Tabs as Base } from '@base-ui/react/tabs';
import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

const LOOKS = {
  underline: {
    list: 'h-9 gap-4 overflow-x-auto px-4',
    tab: 'border-y-2 border-transparent -outline-offset-2 aria-selected:border-b-text',
  },
  segmented: {
    list: 'h-7 gap-0.5 rounded-md bg-sunken p-0.5',
    tab: 'rounded-sm px-2.5 aria-selected:bg-surface aria-selected:ring-1 aria-selected:ring-border',
  },
};

interface TabsProps<Value extends string> {
  label: string;
  tabs: readonly { value: Value; label: ReactNode; icon?: LucideIcon }[];
  value: Value;
  onChange: (value: Value) => void;
  variant?: keyof typeof LOOKS;
  className?: string;
}

/** Only the strip of tabs: the caller shows what the chosen one stands for. */
export function Tabs<Value extends string>(props: TabsProps<Value>): ReactNode {
  const { label, tabs, value, onChange, variant = 'underline', className } = props;
  return (
    <Base.Root value={value} onValueChange={onChange} className={className}>
      <Base.List aria-label={label} activateOnFocus className={clsx('flex', LOOKS[variant].list)}>
        {tabs.map(({ icon: Icon, ...tab }) => (
          <Base.Tab
            key={tab.value}
            value={tab.value}
            className={clsx(
              'flex shrink-0 items-center gap-1.5 font-medium text-muted transition-colors hover:text-text aria-selected:text-text',
              LOOKS[variant].tab,
            )}
          >
            {Icon && <Icon aria-hidden className="size-3.5 max-sm:hidden" />}
            {tab.label}
          </Base.Tab>
        ))}
      </Base.List>
    </Base.Root>
  );
}
