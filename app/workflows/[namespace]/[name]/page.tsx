import type { Metadata } from 'next';
import type { ReactNode } from 'react';
import { pageApi } from '@/app/_server/page-api';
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
  const api = await pageApi();
  const workflows = { resource: 'workflows', namespace: key.namespace };
  const [create, update, remove] = await Promise.all([
    api.mayI({ ...workflows, verb: 'create' }),
    api.mayI({ ...workflows, verb: 'update', name: key.name }),
    api.mayI({ ...workflows, verb: 'delete', name: key.name }),
  ]);
  return <RunScreen key={keyText(key)} {...key} rights={{ create, update, delete: remove }} />;
}
