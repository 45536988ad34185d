'use client';
import { Command } from 'cmdk';
import { type ReactNode, useState } from 'react';
import { formatCount } from '@/lib/format/quantities';
import { chosenValues, FACET_SOURCES, type FacetKey, isAnyOf, withChosen } from '@/lib/query/facets';
import { parseQuery } from '@/lib/query/parse';
import { useDebounced } from '../ui/use-debounced';
import { FilterMenu, FilterOption } from './filter-menu';
import { useFacet } from './use-run-counts';
import type { RunsQuery } from './use-runs-query';

const DEBOUNCE_MS = 150;

interface FacetFilterProps {
  label: string;
  term: FacetKey;
  query: RunsQuery;
}

function wordsFor(term: FacetKey, value: string): string {
  return term === 'template'
    ? value.replace(/^namespaced\//, '').replace(/^cluster\/(.*)/, '$1 (cluster-wide)')
    : value;
}

/** A choice among the values that the stored runs have. */
export function FacetFilter(props: FacetFilterProps): ReactNode {
  const { label, term, query } = props;
  return (
    <FilterMenu label={label} chosen={chosenValues(query.text, term).map((value) => wordsFor(term, value))}>
      <Values {...props} />
    </FilterMenu>
  );
}

function Values({ label, term, query }: FacetFilterProps): ReactNode {
  const [search, setSearch] = useState('');
  const chosen = chosenValues(query.text, term);
  // Each value is counted among the runs that the rest of the query leaves, so that none leads to an empty list.
  const rest = isAnyOf(term) ? withChosen(query.debounced, term, []) : query.debounced;
  const request = { ...parseQuery(rest, query.nowMs).filter, ...FACET_SOURCES[term] };
  const facet = useFacet({ ...request, search: useDebounced(search, DEBOUNCE_MS) }, term);
  const counts = new Map(facet?.values.map(({ value, count }) => [value, count]));
  const toggle = (value: string): void => {
    const others = chosen.filter((each) => each !== value);
    query.setText(withChosen(query.text, term, others.length < chosen.length ? others : [...chosen, value]));
  };
  const values = [...chosen.filter((value) => !counts.has(value) && !search), ...counts.keys()];
  return (
    <Command label={`Find a ${label.toLowerCase()}`} shouldFilter={false} vimBindings={false}>
      <Command.Input
        value={search}
        onValueChange={setSearch}
        placeholder={`Find a ${label.toLowerCase()}`}
        className="h-9 w-full border-b px-3 outline-none"
      />
      <Command.List className="max-h-72 overflow-y-auto p-1">
        {values.map((value) => (
          <FilterOption
            key={value}
            value={value}
            isChosen={chosen.includes(value)}
            count={counts.get(value)}
            onSelect={() => toggle(value)}
          >
            {wordsFor(term, value)}
          </FilterOption>
        ))}
      </Command.List>
      <output className="block px-3 pb-2 text-xs text-muted empty:hidden">
        {!facet && 'Counting…'}
        {facet && values.length === 0 && `None of these runs has ${search ? 'such ' : ''}a ${label.toLowerCase()}.`}
        {facet && facet.more > 0 && `Type to find ${formatCount(facet.more)} more.`}
      </output>
    </Command>
  );
}
