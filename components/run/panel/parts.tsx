import type { ReactNode } from 'react';
import { formatAbsolute } from '@/lib/format/time';
import { CopyButton } from '../../ui/copy-button';

export function Sections({ children }: { children: ReactNode }): ReactNode {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it
    <div tabIndex={0} className="relative min-h-0 flex-1 space-y-5 overflow-y-auto p-4 -outline-offset-2">
      {children}
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="space-y-2">
      <h3 className="text-xs font-medium text-muted">{title}</h3>
      {children}
    </section>
  );
}

/** Names and values; those without a value are left out. */
export function Facts({ facts }: { facts: Readonly<Record<string, ReactNode>> }): ReactNode {
  return (
    <dl className="grid grid-cols-[6.5rem_minmax(0,1fr)] gap-x-3 gap-y-1.5">
      {Object.entries(facts).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name} className="contents">
              <dt className="text-muted wrap-anywhere">{name}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function timeFact(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : formatAbsolute(ms);
}

export function Identifier({ text }: { text: string }): ReactNode {
  return (
    <span className="group flex items-start gap-1">
      <code className="min-w-0 py-px font-mono text-code">{text}</code>
      <span className="-my-0.5 opacity-0 group-hover:opacity-100 focus-within:opacity-100">
        <CopyButton text={text} />
      </span>
    </span>
  );
}

export function CodeBlock({ text }: { text: string }): ReactNode {
  return (
    <div className="group relative">
      <pre
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it
        tabIndex={0}
        className="max-h-64 overflow-y-auto rounded-md border bg-canvas px-2.5 py-1.5 font-mono text-code whitespace-pre-wrap wrap-anywhere"
      >
        {text || <span className="font-sans text-muted">Empty</span>}
      </pre>
      <span className="absolute top-1 right-1 flex rounded-md bg-canvas opacity-0 group-hover:opacity-100 focus-within:opacity-100">
        <CopyButton text={text} />
      </span>
    </div>
  );
}

export function EmptyMessage({ children }: { children: ReactNode }): ReactNode {
  return <p className="p-8 text-center text-muted">{children}</p>;
}
