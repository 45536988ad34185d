'use client';
/* oxlint-disable jsx-a11y/prefer-tag-over-role -- a <datalist> can complete only the whole of a field, not its last word */
import clsx from 'clsx';
import { X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useRef, useState } from 'react';
import { type Completion, completeQuery, completionSource, splitAtLastWord } from '@/lib/query/complete';
import { parseQuery } from '@/lib/query/parse';
import { Kbd } from '../ui/badge';
import { IconButton } from '../ui/button';
import { SearchInput } from '../ui/inputs';
import { useShortcuts } from '../ui/use-shortcuts';
import { useFacet } from './use-run-counts';
import type { RunsQuery } from './use-runs-query';

export function QueryBar({
  query: { text: query, setText: onChange, problems, nowMs },
}: {
  query: RunsQuery;
}): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  const listId = useId();
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const [before, typed] = splitAtLastWord(query);
  const source = open ? completionSource(typed) : undefined;
  const stored = useFacet(source && { ...parseQuery(before, nowMs).filter, ...source }, open ? query : '');
  const completions = open ? completeQuery(query, stored?.values.map(({ value }) => value) ?? []) : [];
  useShortcuts({ '/': () => input.current?.focus() });

  const change = (next: string): void => {
    onChange(next);
    setActive(-1);
    setOpen(!next.endsWith(' '));
  };

  function onKeyDown(event: KeyboardEvent): void {
    const chosen = completions[event.key === 'Tab' && /\S$/.test(query) ? Math.max(0, active) : active];
    if (event.key === 'ArrowDown') {
      setOpen(true);
      setActive(Math.min(active + 1, completions.length - 1));
    } else if (event.key === 'ArrowUp') setActive(Math.max(active - 1, -1));
    else if (chosen && (event.key === 'Enter' || event.key === 'Tab')) change(chosen.query);
    else if (event.key === 'Enter' || event.key === 'Escape') input.current?.blur();
    else return;
    event.preventDefault();
  }

  return (
    <div className="relative min-w-56 flex-1">
      <SearchInput
        ref={input}
        role="combobox"
        aria-label="Search runs"
        aria-expanded={completions.length > 0}
        aria-controls={listId}
        aria-activedescendant={completions[active] && `${listId}-${active}`}
        aria-invalid={problems.length > 0 && completions.length === 0}
        placeholder="Search, or filter as in phase:failed param.region=eu"
        className="[&_input]:pr-8"
        value={query}
        onChange={(event) => change(event.target.value)}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      <div className="absolute inset-y-0 right-1 flex w-6 items-center justify-center">
        {query ? (
          <IconButton size="sm" icon={X} label="Clear the search" onClick={() => onChange('')} />
        ) : (
          <span className="max-md:hidden">
            <Kbd>/</Kbd>
          </span>
        )}
      </div>
      <Completions id={listId} completions={completions} active={active} onChoose={change} />
      {completions.length === 0 && problems.length > 0 && (
        <p role="alert" className="popup absolute top-9 left-0 z-30 px-2.5 py-1.5 text-xs text-failed">
          {problems[0]}
        </p>
      )}
    </div>
  );
}

interface CompletionsProps {
  id: string;
  completions: readonly Completion[];
  active: number;
  onChoose: (query: string) => void;
}

function Completions({ id, completions, active, onChoose }: CompletionsProps): ReactNode {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Completions"
      hidden={completions.length === 0}
      className="popup absolute top-9 left-0 z-30 w-full max-w-md p-1"
    >
      {completions.map(({ label, hint, query }, index) => (
        <div
          key={label}
          id={`${id}-${index}`}
          role="option"
          tabIndex={-1}
          aria-selected={index === active}
          className={clsx(
            'flex h-7 cursor-pointer items-center justify-between gap-4 rounded-md px-2',
            index === active ? 'bg-sunken' : 'hover:bg-hover',
          )}
          onMouseDown={(event) => {
            // The focus stays in the field.
            event.preventDefault();
            onChoose(query);
          }}
        >
          <span className="truncate font-mono text-code">{label}</span>
          <span className="truncate text-xs text-muted">{hint}</span>
        </div>
      ))}
    </div>
  );
}
