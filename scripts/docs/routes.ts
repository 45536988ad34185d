// The tables of docs/api.md, from the router.
import { ARGO_ROUTES } from '@/controller/api/routes/argo';
import { ARTIFACT_ROUTES } from '@/controller/api/routes/artifacts';
import { HEADWAY_ROUTES } from '@/controller/api/routes/headway';
import { openApiDocument } from '@/controller/api/routes/openapi';
import type { Route } from '@/controller/api/routes/route';
import { getOrInsert } from '@/lib/base/maps';
import { code, type Tables, table } from './tables';

/** Hono's `/:name?` stands for two paths. */
function pathsOf(pattern: string): string[] {
  const paths = pattern.endsWith('?') ? [pattern.replace(/\/:\w+\?$/, ''), pattern.slice(0, -1)] : [pattern];
  return paths.map((path) => path.replace(/:(\w+)(\{.*?\})?/g, '{$1}'));
}

function methodsByPath(routes: readonly Route[]): string[][] {
  const methods = new Map<string, string[]>();
  for (const { method, path } of routes) {
    for (const each of pathsOf(path)) getOrInsert(methods, each, () => []).push(method);
  }
  return [...methods].map(([path, own]) => [code(path), own.join(', ')]);
}

export function routeTables(): Tables {
  const own = Object.entries(openApiDocument(HEADWAY_ROUTES).paths).flatMap(([path, operations]) =>
    Object.entries(operations).map(([method, { summary }]) => [code(`${method.toUpperCase()} ${path}`), summary]),
  );
  return {
    argo: table(['Path', 'Methods'], methodsByPath([...ARGO_ROUTES, ...ARTIFACT_ROUTES])),
    headway: table(['Route', 'Purpose'], own),
  };
}
