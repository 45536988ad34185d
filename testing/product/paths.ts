import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { createRouter } from '@/controller/api/routes/router';
import { WORKFLOW_ACTIONS } from '@/controller/api/service/argo/actions';
import type { Context } from '@/controller/api/service/context';

/** What stands for a parameter that is not listed below. */
export const THING = 'thing';

/** The values to which a route gives a meaning of their own. */
const MEANINGFUL: Readonly<Record<string, readonly string[]>> = {
  action: WORKFLOW_ACTIONS,
  collection: ['workflows', 'archived-workflows'],
  side: ['outputs'],
};

type ParamValues = Readonly<Record<string, string>>;

/** Fills in the parameters of Hono's `/:name?` and of Next.js's `/[name]`. */
function pathsFor(pattern: string, values: ParamValues): string[] {
  const choicesFor = (segment: string): string[] => {
    const name = /^[:[](\w+)/.exec(segment)?.[1];
    const choices = name ? (MEANINGFUL[name] ?? [values[name] ?? THING]) : [segment];
    return [...choices.map((choice) => `/${choice}`), ...(segment.endsWith('?') ? [''] : [])];
  };
  return pattern
    .split('/')
    .filter((segment) => !/^(\.?$|\()/.test(segment))
    .reduce((paths, segment) => paths.flatMap((path) => choicesFor(segment).map((next) => path + next)), ['']);
}

/** Read from the router, so that a new route is tested without being listed. */
export function everyRoute(values: ParamValues): { method: string; path: string }[] {
  const { routes } = createRouter({} as Context, { tokenOf: async () => undefined });
  return routes.flatMap(({ method, path }) => pathsFor(path, values).map((each) => ({ method, path: each })));
}

/** Of every route, and of every page in app/. */
export function everyPath(values: ParamValues): string[] {
  const pages = readdirSync('app', { recursive: true, encoding: 'utf8' })
    .filter((file) => basename(file) === 'page.tsx')
    .flatMap((file) => pathsFor(dirname(file), values));
  return [...new Set([...everyRoute(values).map(({ path }) => path), ...pages.map((path) => path || '/')])];
}
