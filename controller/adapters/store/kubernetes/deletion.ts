import type { DeleteOptions } from '@/controller/ports/store';
import { hasCode } from '@/lib/model/errors';
import type { Kind } from '@/lib/model/kinds';
import type { ObjectKey, StoredMeta } from '@/lib/model/objects';
import type { KubeClient } from '../../kubernetes/client';
import { notFound } from '../rules';

/** `found` is what the store holds under the key, so an object outside its scope is never deleted. */
export async function deleteFound(
  client: KubeClient,
  kind: Kind,
  { key, found }: { readonly key: ObjectKey; readonly found: StoredMeta | undefined },
  options: DeleteOptions = {},
): Promise<void> {
  if (!found) throw notFound(kind, key);
  const { uid, finalizers = [] } = found;
  if (options.uid !== undefined && options.uid !== uid) return;
  try {
    await client.delete(kind, key, { uid });
    if (options.force && finalizers.length > 0) await client.patch(kind, key, { metadata: { uid, finalizers: null } });
  } catch (error) {
    // It has gone meanwhile, and perhaps another has taken its name.
    if (!hasCode(error, 'Conflict', 'NotFound')) throw error;
  }
}
