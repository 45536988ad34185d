import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { getForPage } from '@/app/_server/router';
import { RunScreen } from '@/components/run/run-screen';
import { keyText, type ObjectKey } from '@/lib/model/objects';

interface RunPageProps {
  params: Promise<ObjectKey>;
}

export async function generateMetadata({ params }: RunPageProps): Promise<Metadata> {
  return { title: (await params).name };
}

export default async function RunPage({ params }: RunPageProps): Promise<ReactNode> {
  const key = await params;
  const rights = await getForPage<Record<'create' | 'update' | 'delete', boolean>>(
    `/api/headway/runs/${encodeURIComponent(key.namespace)}/${encodeURIComponent(key.name)}/rights`,
  );
  return <RunScreen key={keyText(key)} {...key} rights={rights} />;
}
