import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { type PageProps, searchOf } from '@/app/_server/search';
import { RunByUid } from '@/components/runs/run-by-uid';
import { pathForArgoList } from '@/lib/query/argo-links';

/** Argo's addresses. The history is part of the one list of runs. */
export default async function ArchivedRunsPage(props: PageProps<{ path?: string[] }>): Promise<ReactNode> {
  const [namespace, uid] = (await props.params).path ?? [];
  if (!namespace || !uid) redirect(pathForArgoList(await searchOf(props), namespace));
  return <RunByUid namespace={namespace} uid={uid} />;
}
