import { lstatSync, mkdirSync, readdirSync, readFileSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { bytesOf, textOf } from '@/controller/adapters/executor/file-names';
import type { ArtifactAccess } from '@/controller/ports/artifact-store';
import type { StringMap } from '@/lib/model/objects';
import { temporaryFolder } from './folder';

/** Access to a new folder store and to loopback. `secrets` are by key. */
export function testAccess(secrets: StringMap = {}): ArtifactAccess {
  return {
    secret: async ({ key }) => secrets[key] ?? '',
    outbound: { allowPrivateNetworks: true },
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

/** With a link, a backslash, a name in Latin-1 and one that is too long for a tar header. */
export function writeAwkwardTree(): string {
  const root = writeTree({ plain: 'plain', 'back\\slash': 'one', [`sub/${'long'.repeat(40)}é`]: 'two' });
  const latin1 = (name: string): Buffer => Buffer.from(join(root, name), 'latin1');
  mkdirSync(latin1('dossier-é'));
  writeFileSync(latin1('dossier-é/café.txt'), 'three');
  symlinkSync('plain', join(root, 'link'));
  symlinkSync(Buffer.from('../dossier-é', 'latin1'), join(root, 'sub/folder-link'));
  return root;
}

/** Each file's text, and each link as `-> target`. */
export function readTree(root: string, folder = ''): StringMap {
  const entries = readdirSync(bytesOf(join(root, folder)), 'buffer').flatMap((bytes) => {
    const name = join(folder, textOf(bytes));
    const path = bytesOf(join(root, name));
    const stats = lstatSync(path);
    if (stats.isDirectory()) return Object.entries(readTree(root, name));
    return [[name, stats.isSymbolicLink() ? `-> ${textOf(readlinkSync(path, 'buffer'))}` : readFileSync(path, 'utf8')]];
  });
  return Object.fromEntries(entries);
}
