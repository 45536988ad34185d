'use client';
import type { ReactNode } from 'react';
import type { PhaseCounts } from '@/lib/model/run-query';
import { withTerm } from '@/lib/query/terms';
import { FacetFilter } from './facet-filter';
import { PhaseFilter } from './phase-filter';
import { QueryBar } from './query-bar';
import { DurationFilter, TimeFilter } from './range-filters';
import type { RunsQuery } from './use-runs-query';

/** Every control reads and writes the one query. */
export function FilterBar({ query, counts }: { query: RunsQuery; counts: PhaseCounts | undefined }): ReactNode {
  const { text, setText, filter } = query;
  return (
    <search className="flex flex-wrap items-center gap-x-3 gap-y-1 border-b px-4 pt-2 pb-1.5">
      <QueryBar query={query} />
      <PhaseFilter
        counts={counts}
        chosen={filter.phases ?? []}
        onChange={(phases) => setText(withTerm(text, 'phase', phases.join(',').toLowerCase()))}
      />
      <fieldset aria-label="Filters" className="-m-0.5 flex min-w-0 basis-full gap-1 overflow-x-auto p-0.5">
        <FacetFilter label="Namespace" term="namespace" query={query} />
        <FacetFilter label="Template" term="template" query={query} />
        <FacetFilter label="Schedule" term="cron" query={query} />
        <FacetFilter label="Label" term="label" query={query} />
        <TimeFilter query={query} />
        <DurationFilter query={query} />
      </fieldset>
    </search>
  );
}
