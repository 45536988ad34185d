'use client';
import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { ButtonLink } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { EmptyState } from '@/components/ui/states';

export default function NotFoundPage(): ReactNode {
  return (
    <>
      <PageHeader title="Not found" />
      <EmptyState
        icon={Compass}
        title="There is no page at this address"
        actions={<ButtonLink href="/workflows">See all runs</ButtonLink>}
      >
        Check the address, or look for what you want in the command palette.
      </EmptyState>
    </>
  );
}
