import type { ReactNode } from 'react';
import type { PageProps } from '@/app/_server/search';
import { CronScreen } from '@/components/cron/cron-screen';
import type { ObjectKey } from '@/lib/model/objects';

export { titleByName as generateMetadata } from '@/app/_server/title';

export default async function CronPage({ params }: PageProps<ObjectKey>): Promise<ReactNode> {
  const { namespace, name } = await params;
  return <CronScreen namespace={namespace} name={name} />;
}
