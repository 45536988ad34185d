import { redirect } from 'next/navigation';
import type { PageProps } from '@/app/_server/search';

export default async function NamespacePage({ params }: PageProps<{ namespace: string }>): Promise<never> {
  redirect(`/cron-workflows?namespace=${(await params).namespace}`);
}
