'use client';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { PageHeader } from '@/components/ui/page-header';
import { ErrorState } from '@/components/ui/states';

export default function ErrorPage({ error }: { error: Error }): ReactNode {
  return (
    <>
      <PageHeader title="Something went wrong" />
      <div className="m-auto w-full max-w-xl space-y-4 p-4">
        <ErrorState title="This page could not be shown" error={error}>
          Your runs are not affected. If it happens again, please report it with these details.
        </ErrorState>
        <Button onClick={() => location.reload()}>Reload the page</Button>
      </div>
    </>
  );
}
