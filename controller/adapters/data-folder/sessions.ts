import { mkdir, readdir, readFile, rename, rm, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { SessionStore } from '@/controller/ports/sessions';

/** One file for each session. Its modification time is the session's expiry. */
export class FolderSessions implements SessionStore {
  private readonly folder: string;

  constructor(dataDir: string) {
    this.folder = join(dataDir, 'sessions');
  }

  get(id: string): Promise<string | undefined> {
    return readFile(join(this.folder, id), 'utf8').catch(() => undefined);
  }

  async put(id: string, sealed: string, expiresMs: number): Promise<void> {
    await mkdir(this.folder, { recursive: true, mode: 0o700 });
    // `deleteExpired` skips dot files, so the file is safe until its expiry is set.
    const pending = join(this.folder, `.${id}`);
    await writeFile(pending, sealed, { mode: 0o600 });
    await utimes(pending, new Date(expiresMs), new Date(expiresMs));
    await rename(pending, join(this.folder, id));
  }

  delete(id: string): Promise<void> {
    return rm(join(this.folder, id), { force: true });
  }

  async deleteExpired(nowMs: number): Promise<void> {
    for (const id of await readdir(this.folder).catch(() => [])) {
      const stats = id.startsWith('.') ? undefined : await stat(join(this.folder, id)).catch(() => undefined);
      if (stats && stats.mtimeMs < nowMs) await this.delete(id);
    }
  }
}
