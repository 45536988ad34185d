import { allows } from '../authorise';
import type { Context } from '../context';

/** The items in whose namespace the caller may list the resource. */
export async function filterByListAccess<Item>(
  context: Context,
  resource: string,
  items: readonly Item[],
  namespaceOf: (item: Item) => string,
): Promise<Item[]> {
  const mayList = (namespace: string): Promise<boolean> => allows(context, { verb: 'list', resource, namespace });
  if (await mayList('')) return [...items];
  const allowed = new Set<string>();
  for (const namespace of new Set(items.map(namespaceOf))) if (await mayList(namespace)) allowed.add(namespace);
  return items.filter((item) => allowed.has(namespaceOf(item)));
}
