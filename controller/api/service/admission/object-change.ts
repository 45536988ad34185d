import { SECRET } from '@/lib/model/kinds';
import { authored } from '@/lib/model/labels';
import type { KubeObject, Secret } from '@/lib/model/objects';
import { dumpSorted } from './large-yaml';

/** Both as YAML. */
export interface ObjectChange {
  readonly before: string;
  readonly after: string;
}

function hidden({ data = {} }: Secret, earlier: Secret): Pick<Secret, 'data'> {
  const shown = (key: string): string => (data[key] === earlier.data?.[key] ? '(hidden)' : '(hidden, new value)');
  return { data: Object.fromEntries(Object.keys(data).map((key) => [key, shown(key)])) };
}

/** What an author wrote of each, with the keys in one order. A Secret shows which values change, and none of them. */
export async function changeOf(stored: KubeObject, wanted: KubeObject): Promise<ObjectChange> {
  const shown = (object: KubeObject): object => {
    const { labels, annotations } = object.metadata;
    const metadata = { name: stored.metadata.name, labels: authored(labels), annotations: authored(annotations) };
    const values = wanted.kind === SECRET.kind && hidden(object, stored);
    const { apiVersion, kind } = wanted;
    return { ...object, apiVersion, kind, metadata, status: undefined, ...values };
  };
  const [before = '', after = ''] = await dumpSorted([shown(stored), shown(wanted)]);
  return { before, after };
}
