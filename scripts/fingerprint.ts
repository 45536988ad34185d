import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Product {
  readonly name: string;
  readonly folder: string;
  /** The files and folders that it is made from. */
  readonly sources: readonly string[];
  build(): Promise<void>;
}

function filesUnder(path: string): string[] {
  if (!existsSync(path) || /\.test\.tsx?$/.test(path)) return [];
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

function fingerprint(sources: readonly string[]): string {
  const hash = createHash('sha256').update(process.env.HEADWAY_BASE_PATH ?? '');
  for (const file of sources.flatMap(filesUnder)) hash.update(`\0${file}\0`).update(readFileSync(file));
  return hash.digest('hex');
}

export async function buildIfStale(product: Product): Promise<void> {
  const stamp = join(product.folder, 'sources.sha256');
  const wanted = fingerprint(product.sources);
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === wanted) return;
  console.log(`Building ${product.name}`);
  await product.build();
  writeFileSync(stamp, wanted);
}
