import clsx from 'clsx';
import { Check, ChevronsUpDown, Search } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';

const CONTROL =
  'w-full min-w-0 rounded-md border bg-surface px-2.5 transition-colors -outline-offset-1 hover:border-border-strong disabled:opacity-50 aria-invalid:border-failed';

export function Input({ className, ...props }: ComponentProps<'input'>): ReactNode {
  return <input autoComplete="off" spellCheck={false} className={clsx(CONTROL, 'h-8', className)} {...props} />;
}

export function SearchInput({ className, ...props }: ComponentProps<'input'> & { 'aria-label': string }): ReactNode {
  return (
    <div className={clsx('relative', className)}>
      <Search
        aria-hidden
        className="pointer-events-none absolute top-1/2 left-2.5 size-3.5 -translate-y-1/2 text-muted"
      />
      <Input className="pl-8 text-ellipsis" {...props} />
    </div>
  );
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>): ReactNode {
  return (
    <textarea autoComplete="off" spellCheck={false} className={clsx(CONTROL, 'block py-1.5', className)} {...props} />
  );
}

export function Select({ className, ...props }: ComponentProps<'select'>): ReactNode {
  return (
    <div className={clsx('relative', className)}>
      <select className={clsx(CONTROL, 'h-8 appearance-none truncate pr-7')} {...props} />
      <ChevronsUpDown
        aria-hidden
        className="pointer-events-none absolute top-1/2 right-2 size-3.5 -translate-y-1/2 text-muted"
      />
    </div>
  );
}

/** With children they are its label; without, give it an `aria-label`. */
export function Checkbox({ children, className, ...props }: ComponentProps<'input'>): ReactNode {
  return (
    <label className={clsx('flex cursor-pointer gap-2', className)}>
      <span className="relative my-0.75 size-3.5 shrink-0">
        <input
          type="checkbox"
          className="peer block size-full cursor-pointer appearance-none rounded-sm border border-muted/70 checked:border-accent checked:bg-accent hover:border-text disabled:opacity-50"
          {...props}
        />
        <Check
          aria-hidden
          strokeWidth={3.5}
          className="pointer-events-none invisible absolute inset-0 m-auto size-2.5 text-surface peer-checked:visible"
        />
      </span>
      {children && <span className="min-w-0">{children}</span>}
    </label>
  );
}

interface FieldProps {
  label: ReactNode;
  hint?: ReactNode;
  /** Given the props that tie the control to its label and hint. */
  children: (control: { id: string; 'aria-describedby'?: string }) => ReactNode;
}

export function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className="space-y-1.5">
      <label htmlFor={id} className="block font-medium wrap-anywhere">
        {label}
      </label>
      {children({ id, 'aria-describedby': hintId })}
      {hint && (
        <p id={hintId} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}
