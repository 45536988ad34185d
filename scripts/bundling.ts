// Node is slow to link many small files, and esbuild makes one for each set of programs that share some code.
import { resolve } from 'node:path';
import type { Plugin } from 'esbuild';

/** `main` finds these commands in files of their own names, which are bundled apart. */
export function commandsApart(main: string, commands: readonly string[]): Plugin {
  return {
    name: 'commands-apart',
    setup: (bundler) =>
      bundler.onResolve({ filter: new RegExp(`^\\./(${commands.join('|')})$`) }, ({ importer, path }) =>
        importer === resolve(main) ? { path: `${path}.js`, external: true } : undefined,
      ),
  };
}

/** Has each module of ours that is loaded on demand import `program`, so that all which that needs stays one file. */
export function inOneChunk(program: string): Plugin {
  const namespace = 'on-demand';
  return {
    name: 'in-one-chunk',
    setup(bundler) {
      bundler.onResolve({ filter: /^(\.|@\/)/ }, async ({ kind, path, importer, resolveDir }) => {
        if (kind !== 'dynamic-import' || importer.includes('node_modules')) return undefined;
        return { path: (await bundler.resolve(path, { kind: 'import-statement', resolveDir })).path, namespace };
      });
      bundler.onLoad({ filter: /./, namespace }, ({ path }) => ({
        contents: `import ${JSON.stringify(resolve(program))}; export * from ${JSON.stringify(path)};`,
        resolveDir: '.',
      }));
    },
  };
}
