import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { load } from 'js-yaml';
import * as z from 'zod';
import { PACKAGE_ROOT } from '@/controller/base/package-root';
import type { DashboardSettings, Example } from '@/lib/api/settings';
import { ANNOTATION } from '@/lib/model/labels';
import type { Workflow } from '@/lib/model/manifest';
import type { Rights } from '@/lib/views/actions';
import type { Caller } from '../auth/access';
import type { Context } from './context';
import { parseRequest } from './request';

/** In the order in which a newcomer should try them. */
const EXAMPLES = ['pipeline', 'fan-out', 'flaky', 'daemon', 'approval'];

const RIGHTS_SCHEMA = z.object({
  resource: z.string().default('workflows'),
  namespace: z.string().default(''),
  name: z.string().optional(),
});
const UNIFORM_RIGHTS: Partial<Record<Caller['source'], DashboardSettings['rights']>> = {
  open: 'all',
  token: 'all',
  'read-only-token': 'read-only',
};

export async function getDashboardSettings(context: Context): Promise<DashboardSettings> {
  const { mode, config } = context;
  return {
    mode,
    namespace: config.namespace ?? 'default',
    user: context.caller.source === 'open' ? undefined : context.caller.name,
    rights: UNIFORM_RIGHTS[context.caller.source],
    flyte: config.flyte?.enabled,
    links: config.links ?? [],
    columns: config.columns ?? [],
  };
}

/** For showing only the actions that will work. Each action checks again. */
export async function getRights({ access, caller }: Context, request: unknown): Promise<Rights> {
  const { name, ...scope } = parseRequest(RIGHTS_SCHEMA, request);
  const [create, update, remove] = await Promise.all([
    access.allows(caller, { verb: 'create', ...scope }),
    access.allows(caller, { verb: 'update', ...scope, name }),
    access.allows(caller, { verb: 'delete', ...scope, name }),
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
