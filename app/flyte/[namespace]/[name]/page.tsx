import type { ReactNode } from 'react';
import type { PageProps } from '@/app/_server/search';
import { FlyteRunScreen } from '@/components/flyte/run-screen';
import type { ObjectKey } from '@/lib/model/objects';

export { titleByName as generateMetadata } from '@/app/_server/title';

export default async function FlyteRunPage({ params }: PageProps<ObjectKey>): Promise<ReactNode> {
  const { namespace, name } = await params;
  return <FlyteRunScreen namespace={namespace} name={decodeURIComponent(name)} />;
}
