'use client';
import { LayoutTemplate } from 'lucide-react';
import type { ReactNode } from 'react';
import type { CatalogRow } from '@/lib/catalog/entries';
import { templatePath } from '@/lib/format/paths';
import { CatalogScreen } from '../catalog/catalog-screen';
import { useLiveValue } from '../live/use-topic';
import type { Column } from '../ui/table';

const COLUMNS: readonly Column<CatalogRow>[] = [
  {
    title: 'Description',
    className: 'max-md:hidden',
    cell: ({ title, description }) => (
      <span title={description}>
        {title && <span className="mr-2">{title}</span>}
        <span className="text-muted">{description}</span>
      </span>
    ),
  },
];

export function TemplatesScreen(): ReactNode {
  return (
    <CatalogScreen
      title="Templates"
      noun="template"
      icon={LayoutTemplate}
      emptyText="A template is a workflow that is stored once and run many times, from a form, a schedule or another workflow."
      rows={useLiveValue('templates', {})}
      columns={COLUMNS}
      pathOf={templatePath}
    />
  );
}
