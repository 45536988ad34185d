'use client';
import type { ReactNode } from 'react';
import { QueryBar } from '../runs/query-bar';
import { useRunsQuery } from '../runs/use-runs-query';
import { PageHeader } from '../ui/page-header';
import { Trends } from './trends';

export function TrendsScreen(): ReactNode {
  const query = useRunsQuery();
  return (
    <>
      <PageHeader title="Trends" />
      <div className="flex border-b bg-surface px-4 py-2">
        <QueryBar query={query} />
      </div>
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto w-full max-w-6xl space-y-6 p-4 md:py-6">
          <Trends query={query.debounced} isMixed />
        </div>
      </div>
    </>
  );
}
