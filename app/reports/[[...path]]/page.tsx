import { redirect } from 'next/navigation';
import { type PageProps, searchOf } from '@/app/_server/search';
import { pathForArgoReport } from '@/lib/query/argo-links';

export default async function ReportsPage(props: PageProps<{ path?: string[] }>): Promise<never> {
  redirect(pathForArgoReport(await searchOf(props), (await props.params).path?.[0]));
}
