import type { ReactNode } from 'react';
import { getForPage } from '@/app/_server/router';
import { type PageProps, searchOf } from '@/app/_server/search';
import { RunScreen } from '@/components/run/run-screen';
import { keyText, type ObjectKey } from '@/lib/model/objects';
import type { Rights } from '@/lib/views/actions';

export { titleByName as generateMetadata } from '@/app/_server/title';

export default async function RunPage(props: PageProps<ObjectKey>): Promise<ReactNode> {
  const key = await props.params;
  const uid = (await searchOf(props)).get('uid') || undefined;
  const rights = await getForPage<Rights>(`/api/headway/rights?${new URLSearchParams({ ...key }).toString()}`);
  return <RunScreen key={`${keyText(key)}/${uid}`} {...key} uid={uid} rights={rights} />;
}
