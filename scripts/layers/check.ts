import { posix } from 'node:path';
import { parseSync } from 'oxc-parser';
import { LAYERS } from './layers';

/** An import, seen as one between two subfolders of `parent`. */
interface FolderImport {
  readonly file: string;
  readonly parent: string;
  readonly from: string;
  readonly to: string;
}

/** The project's own modules that a file imports, types included, as paths from the root. */
function importsOf(file: string, text: string): string[] {
  const { staticImports, staticExports, dynamicImports } = parseSync(file, text).module;
  return [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ].flatMap((name) => {
    if (name.startsWith('@/')) return name.slice(2);
    return name.startsWith('.') ? posix.join(posix.dirname(file), name) : [];
  });
}

function folderImports(sources: ReadonlyMap<string, string>): FolderImport[] {
  return [...sources].flatMap(([file, text]) =>
    importsOf(file, text).flatMap((target) => {
      const here = posix.dirname(file).split('/');
      const there = (sources.has(`${target}/index.ts`) ? target : posix.dirname(target)).split('/');
      const depth = here.findIndex((name, index) => name !== there[index]);
      const [from, to] = [here[depth], there[depth]];
      return from && to && to !== '.' ? { file, parent: here.slice(0, depth).join('/') || '.', from, to } : [];
    }),
  );
}

function leadsBack({ parent, from, to }: FolderImport, all: readonly FolderImport[]): boolean {
  const reached = new Set([to]);
  for (const folder of reached) {
    for (const next of all) if (next.parent === parent && next.from === folder) reached.add(next.to);
  }
  return reached.has(from);
}

function faultOf(found: FolderImport, all: readonly FolderImport[]): string | undefined {
  const { parent, from, to } = found;
  const layers = LAYERS[parent];
  if (!layers) return leadsBack(found, all) ? `${from} imports ${to}, which leads back to ${from}` : undefined;
  const layerOf = (folder: string): number => layers.findIndex((layer) => layer.includes(folder));
  const unknown = [from, to].find((folder) => layerOf(folder) < 0);
  if (unknown) return `${unknown} has no layer in scripts/layers/layers.ts`;
  return layerOf(to) < layerOf(from) ? undefined : `${from} may not import ${to}`;
}

/** Takes each source file's text by its path, and gives a line for each import that breaks the order. */
export function checkLayers(sources: ReadonlyMap<string, string>): string[] {
  const all = folderImports(sources);
  const faults = all.flatMap((found) => {
    const fault = faultOf(found, all);
    return fault ? `${found.file}: in ${found.parent}/, ${fault}` : [];
  });
  return [...new Set(faults)];
}
