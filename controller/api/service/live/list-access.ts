import type { FeedRequest } from './feed';

/** The items in whose namespace the caller may list the resource. */
export async function filterByListAccess<Item>(
  { context, caller }: Pick<FeedRequest, 'context' | 'caller'>,
  resource: string,
  items: readonly Item[],
  namespaceOf: (item: Item) => string,
): Promise<Item[]> {
  const allows = (namespace: string): Promise<boolean> =>
    context.access.allows(caller, { verb: 'list', resource, namespace });
  if (await allows('')) return [...items];
  const allowed = new Set<string>();
  for (const namespace of new Set(items.map(namespaceOf))) if (await allows(namespace)) allowed.add(namespace);
  return items.filter((item) => allowed.has(namespaceOf(item)));
}
