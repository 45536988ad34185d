import type { Metadata } from 'next';
import { notFound } from 'next/navigation';
import { cache, type ReactNode } from 'react';
import { getForPage } from '@/app/_server/router';
import type { PageProps } from '@/app/_server/search';
import { ManualScreen } from '@/components/manual/manual-screen';
import type { ManualPage } from '@/lib/manual/pages';

type Props = PageProps<{ page?: string[] }>;

const read = cache(async (params: Props['params']): Promise<ManualPage> => {
  const query = new URLSearchParams({ page: (await params).page?.join('/') ?? '' });
  return getForPage<ManualPage>(`/api/headway/manual?${query.toString()}`).catch(() => notFound());
});

export async function generateMetadata({ params }: Props): Promise<Metadata> {
  return { title: (await read(params)).title };
}

export default async function DocsPage({ params }: Props): Promise<ReactNode> {
  return <ManualScreen page={await read(params)} />;
}
