import { redirect } from 'next/navigation';
import { type PageProps, searchOf } from '@/app/_server/search';
import { pathForArgoList } from '@/lib/query/argo-links';

export default async function NamespaceRunsPage(props: PageProps<{ namespace: string }>): Promise<never> {
  redirect(pathForArgoList(await searchOf(props), (await props.params).namespace));
}
