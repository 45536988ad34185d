'use client';
import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from './navigation';
import { Tooltip } from './tooltip';

const VARIANTS = {
  primary: 'bg-text text-surface hover:bg-text/85',
  secondary: 'border bg-surface hover:border-border-strong hover:bg-hover',
  ghost: 'text-muted hover:bg-hover hover:text-text aria-pressed:bg-sunken aria-pressed:text-text',
  danger: 'bg-failed text-surface hover:bg-failed/90',
};
const SIZES = { sm: 'h-6 min-w-6 gap-1 text-xs', md: 'h-7 min-w-7 gap-1.5', lg: 'h-8 min-w-8 gap-1.5' };
const PADDING = { sm: 'px-2', md: 'px-2.5', lg: 'px-3' };

interface ButtonStyle {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  icon?: LucideIcon;
}

function classesOf({ variant = 'secondary', size = 'md' }: ButtonStyle, labelled: boolean): string {
  return clsx(
    'inline-flex shrink-0 items-center justify-center rounded-md font-medium whitespace-nowrap transition-colors select-none',
    'disabled:opacity-50 aria-disabled:cursor-not-allowed aria-disabled:opacity-50',
    VARIANTS[variant],
    SIZES[size],
    labelled && PADDING[size],
  );
}

export interface ButtonProps extends ButtonStyle, ComponentProps<'button'> {
  /** Shows a spinner and ignores clicks, so that a double click acts once. */
  busy?: boolean;
  /** Makes it unavailable, and says why on hover and focus. */
  disabledReason?: string;
  tooltip?: ReactNode;
}

export function Button(props: ButtonProps): ReactNode {
  const { variant, size, icon, busy, disabledReason, tooltip, className, children, onClick, ...rest } = props;
  const Icon = busy ? LoaderCircle : icon;
  const inert = busy || disabledReason !== undefined;
  return (
    <Tooltip content={disabledReason ?? tooltip}>
      <button
        type="button"
        aria-disabled={inert || undefined}
        className={clsx(classesOf({ variant, size }, children !== undefined), className)}
        onClick={inert ? (event) => event.preventDefault() : onClick}
        {...rest}
      >
        {Icon && <Icon aria-hidden className={clsx('size-3.5 shrink-0', busy && 'animate-spin')} />}
        {children}
      </button>
    </Tooltip>
  );
}

export function IconButton({ label, ...props }: ButtonProps & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="ghost" aria-label={label} tooltip={label} {...props} />;
}

export function ButtonLink(props: ButtonStyle & ComponentProps<typeof Link> & { disabledReason?: string }): ReactNode {
  const { variant, size, icon: Icon, className, children, disabledReason, ...rest } = props;
  if (disabledReason)
    return (
      <Button {...{ variant, size, className, disabledReason }} icon={Icon}>
        {children}
      </Button>
    );
  return (
    <Link className={clsx(classesOf({ variant, size }, true), className)} {...rest}>
      {Icon && <Icon aria-hidden className="size-3.5 shrink-0" />}
      {children}
    </Link>
  );
}
