import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { PACKAGE_ROOT } from '@/controller/base/package-root';
import type { DashboardSettings, Example } from '@/lib/api/settings';
import { ANNOTATION } from '@/lib/model/labels';
import type { Workflow } from '@/lib/model/manifest';
import type { ObjectKey } from '@/lib/model/objects';
import type { Caller, Context } from './context';

/** In the order in which a newcomer should try them. */
const EXAMPLES = ['pipeline', 'fan-out', 'flaky', 'daemon', 'approval'];

export async function getDashboardSettings(context: Context, caller: Caller): Promise<DashboardSettings> {
  const { mode, config } = context;
  return {
    mode,
    namespace: config.namespace ?? 'default',
    user: caller.source === 'open' ? undefined : caller.name,
    flyte: config.flyte?.enabled,
    links: config.links ?? [],
    columns: config.columns ?? [],
  };
}

/** For showing only the actions that will work. Each action checks again. */
export async function getRunRights({ access }: Context, caller: Caller, key: ObjectKey): Promise<object> {
  const [create, update, remove] = await Promise.all([
    access.allows(caller, { verb: 'create', resource: 'workflows', namespace: key.namespace }),
    access.allows(caller, { verb: 'update', resource: 'workflows', ...key }),
    access.allows(caller, { verb: 'delete', resource: 'workflows', ...key }),
  ]);
  return { create, update, delete: remove };
}

export function listExamples(): Promise<Example[]> {
  return Promise.all(
    EXAMPLES.map(async (name) => {
      const text = await readFile(join(PACKAGE_ROOT, 'examples', `${name}.yaml`), 'utf8');
      const { annotations = {} } = (load(text) as Workflow).metadata;
      return {
        name,
        text,
        title: annotations[ANNOTATION.title] ?? name,
        description: annotations[ANNOTATION.description] ?? '',
      };
    }),
  );
}
