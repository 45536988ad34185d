import { mkdirSync, readdirSync, readFileSync, readlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { ArtifactAccess } from '@/controller/adapters/artifacts/access';
import { NetworkGuard } from '@/controller/adapters/outbound/guard';
import type { StringMap } from '@/lib/model/objects';
import { temporaryFolder } from './folder';

/** Access to a new folder store and to loopback. `secrets` are by key. */
export function testAccess(secrets: StringMap = {}): ArtifactAccess {
  return {
    secret: async ({ key }) => secrets[key] ?? '',
    guard: new NetworkGuard({ allowPrivateNetworks: true }),
    folder: join(temporaryFolder(), 'store'),
    mayUseOwnIdentity: () => false,
  };
}

export function writeTree(files: StringMap): string {
  const root = temporaryFolder();
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

/** Each file's text, and each link as `-> target`. */
export function readTree(root: string, folder = root): StringMap {
  const entries = readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return Object.entries(readTree(root, path));
    return [[relative(root, path), entry.isSymbolicLink() ? `-> ${readlinkSync(path)}` : readFileSync(path, 'utf8')]];
  });
  return Object.fromEntries(entries);
}
