// Bundles app/'s routes for controller/web, which calls them without Next.js.
import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Plugin } from 'esbuild';

export const ROUTE_TABLE = 'route-table';

function source(): string {
  const folders = readdirSync('app', { recursive: true, encoding: 'utf8' })
    .filter((file) => basename(file) === 'route.ts' && !file.startsWith('_'))
    .map(dirname)
    .sort();
  const imports = folders.map((folder, index) => `import * as route${index} from './app/${folder}/route.ts';`);
  const entries = folders.map((folder, index) => `'${folder}': route${index}`);
  return `${imports.join('\n')}\nexport default { ${entries.join(', ')} };`;
}

export const routeTable: Plugin = {
  name: ROUTE_TABLE,
  setup(build) {
    build.onResolve({ filter: new RegExp(`^${ROUTE_TABLE}$`) }, ({ path }) => ({ path, namespace: ROUTE_TABLE }));
    build.onLoad({ filter: /./, namespace: ROUTE_TABLE }, () => ({ contents: source(), resolveDir: '.' }));
  },
};
