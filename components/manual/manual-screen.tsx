import type { ReactNode } from 'react';
import { type ManualPage, manualPath } from '@/lib/manual/pages';
import { PageHeader } from '../ui/page-header';
import './manual.css';

export function ManualScreen({ page: { title, html } }: { page: ManualPage }): ReactNode {
  return (
    <>
      <PageHeader crumbs={[{ label: 'Manual', href: manualPath() }]} title={title} />
      <div className="flex-1 overflow-y-auto bg-surface">
        {/* Our own files, whose HTML `renderPage` leaves out. */}
        <article className="manual mx-auto max-w-3xl px-4 py-6" dangerouslySetInnerHTML={{ __html: html }} />
      </div>
    </>
  );
}
