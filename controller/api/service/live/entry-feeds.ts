import type { CatalogEntry } from '@/lib/catalog/entries';
import { dumpYaml } from '@/lib/language/yaml/dump';
import type { ValueMessage } from '@/lib/live/topics';
import { CRON_WORKFLOW, type Kind, templateKind } from '@/lib/model/kinds';
import { authored } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import { authorise } from '../authorise';
import { blueprintOf } from '../blueprint';
import { parseRequest } from '../request';
import { KEY_SCHEMA } from '../visible-run';
import type { Feed } from './feed';
import { ObjectCache } from './object-cache';
import { valueFeed } from './value-feed';

function entryFeed<T extends KubeObject>(
  kindOf: (key: ObjectKey) => Kind<T>,
  specOf: (object: T) => WorkflowSpec,
): Feed<ValueMessage<CatalogEntry<T> | 'absent'>> {
  return valueFeed(async ({ context, params }, { changed, closeWith }) => {
    const key = parseRequest(KEY_SCHEMA, params);
    const kind = kindOf(key);
    await authorise(context, { verb: 'get', resource: kind.plural, ...key });
    const cache = await ObjectCache.of(context.store.objects, kind);
    closeWith(cache.watch(({ name }) => name === key.name && changed()));
    return async () => {
      const object = cache.get(key);
      if (!object) return 'absent';
      const blueprint = await blueprintOf(context, key.namespace, specOf(object));
      return { object, blueprint, yaml: authoredYaml(kind, object) };
    };
  });
}

function authoredYaml({ apiVersion, kind }: Kind, object: Stored<KubeObject>): string {
  const { name, namespace, labels, annotations } = object.metadata;
  const metadata = {
    name,
    namespace: namespace || undefined,
    labels: authored(labels),
    annotations: authored(annotations),
  };
  const spec = 'spec' in object ? object.spec : undefined;
  return dumpYaml({ apiVersion, kind, metadata, spec });
}

export const templateFeed = entryFeed(
  ({ namespace }) => templateKind(namespace === ''),
  ({ spec }) => spec,
);
export const cronFeed = entryFeed(
  () => CRON_WORKFLOW,
  ({ spec }) => spec.workflowSpec,
);
