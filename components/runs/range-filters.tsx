'use client';
import { Command } from 'cmdk';
import type { ReactNode } from 'react';
import { parseQuery } from '@/lib/query/parse';
import { termValues, withTerm } from '@/lib/query/terms';
import { Field, Input } from '../ui/inputs';
import { FilterMenu, FilterOption } from './filter-menu';
import { totalOf, useRunCounts } from './use-run-counts';
import type { RunsQuery } from './use-runs-query';

type Presets = Readonly<Record<string, string>>;

const AGES: Presets = {
  '15m': 'Last 15 minutes',
  '1h': 'Last hour',
  '24h': 'Last 24 hours',
  '7d': 'Last 7 days',
  '30d': 'Last 30 days',
};
const DURATIONS: Presets = {
  '<10s': 'Under 10 seconds',
  '<1m': 'Under a minute',
  '>1m': 'Over a minute',
  '>10m': 'Over 10 minutes',
  '>1h': 'Over an hour',
  '>1d': 'Over a day',
};
const DATE_TERMS = { after: 'Created from', before: 'Created before' };
const TIME_WORDS = { since: 'since', after: 'created from', before: 'created before', ended: 'ended by' };

export function TimeFilter({ query }: { query: RunsQuery }): ReactNode {
  const chosen = Object.entries(TIME_WORDS).flatMap(([key, words]) =>
    termValues(query.text, key).map((value) => (key === 'since' && AGES[value]) || `${words} ${value}`),
  );
  return (
    <FilterMenu label="Time" chosen={chosen}>
      <PresetList term="since" presets={AGES} query={query} />
      <div className="grid grid-cols-2 gap-2 border-t p-3 text-xs">
        {Object.entries(DATE_TERMS).map(([key, label]) => (
          <Field key={key} label={label}>
            {(control) => (
              <Input
                {...control}
                type="date"
                className="px-1.5!"
                defaultValue={termValues(query.text, key)[0]?.slice(0, 10)}
                onChange={({ target }) => query.setText(withTerm(query.text, key, target.value))}
              />
            )}
          </Field>
        ))}
      </div>
    </FilterMenu>
  );
}

export function DurationFilter({ query }: { query: RunsQuery }): ReactNode {
  return (
    <FilterMenu label="Duration" chosen={termValues(query.text, 'duration').map((value) => DURATIONS[value] ?? value)}>
      <PresetList term="duration" presets={DURATIONS} query={query} />
    </FilterMenu>
  );
}

interface PresetListProps {
  term: string;
  presets: Presets;
  query: RunsQuery;
}

function PresetList({ term, presets, query }: PresetListProps): ReactNode {
  return (
    <Command label="Choices" shouldFilter={false} vimBindings={false}>
      <Command.List tabIndex={0} className="p-1 outline-none">
        {Object.entries(presets).map(([value, words]) => (
          <Preset key={value} term={term} value={value} words={words} query={query} />
        ))}
      </Command.List>
    </Command>
  );
}

function Preset({
  term,
  value,
  words,
  query,
}: Record<'term' | 'value' | 'words', string> & { query: RunsQuery }): ReactNode {
  const counted = withTerm(query.debounced, term, value);
  const { filter } = parseQuery(counted, query.nowMs);
  const isChosen = termValues(query.text, term).includes(value);
  return (
    <FilterOption
      value={value}
      isChosen={isChosen}
      count={totalOf(useRunCounts(filter, counted), filter)}
      onSelect={() => query.setText(withTerm(query.text, term, isChosen ? undefined : value))}
    >
      {words}
    </FilterOption>
  );
}
