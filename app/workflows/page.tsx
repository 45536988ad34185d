import type { Metadata } from 'next';
import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { RunsScreen } from '@/components/runs/runs-screen';
import { isArgoList, pathForArgoList } from '@/lib/query/argo-links';
import { type PageProps, searchOf } from '../_server/search';

export const metadata: Metadata = { title: 'Runs' };

export default async function RunsPage(props: PageProps): Promise<ReactNode> {
  const search = await searchOf(props);
  if (isArgoList(search)) redirect(pathForArgoList(search));
  return <RunsScreen />;
}
