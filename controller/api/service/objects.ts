import { HeadwayError, hasCode } from '@/lib/model/errors';
import type { Kind } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import type { Right } from '../auth/access';
import { authorise } from './authorise';
import type { Context } from './context';

const CONFLICT_TRIES = 8;

export function rightTo(verb: Right['verb'], kind: Kind, { namespace = '', name }: Partial<ObjectKey>): Right {
  // Kubernetes cannot limit a create by name.
  return {
    verb,
    resource: kind.plural,
    namespace: kind.namespaced ? namespace : '',
    ...(verb !== 'create' && { name }),
  };
}

/** The object, if the caller may do this to it; otherwise Forbidden or NotFound. */
export async function authorisedObject<T extends KubeObject>(
  context: Context,
  kind: Kind<T>,
  key: ObjectKey,
  verb: Right['verb'] = 'get',
): Promise<Stored<T>> {
  await authorise(context, rightTo(verb, kind, key));
  const object = await context.store.objects.get(kind, key);
  if (!object) throw new HeadwayError('NotFound', `${kind.plural}.argoproj.io "${key.name}" not found`);
  return object;
}

/** For a read followed by a write, which another writer may come between. */
export async function retryingConflicts<T>(change: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries += 1) {
    try {
      return await change();
    } catch (error) {
      if (!hasCode(error, 'Conflict', 'AlreadyExists') || tries === CONFLICT_TRIES) throw error;
    }
  }
}

/** The status is the controller's, so a replacement keeps the stored one and a new object has none. */
export function withStatusOf<T extends KubeObject>(stored: KubeObject | undefined, object: T): T {
  return { ...object, status: stored && 'status' in stored ? stored.status : undefined };
}
