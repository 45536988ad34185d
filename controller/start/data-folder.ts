import { randomBytes } from 'node:crypto';
import { access, constants, mkdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

export const TOKEN_FILE = 'token';
export const READ_ONLY_TOKEN_FILE = 'read-only-token';

/** Makes the folder if need be, for this user alone, and gives its absolute path. */
export async function prepareDataFolder(folder: string): Promise<string> {
  const path = resolve(folder);
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    await access(path, constants.W_OK);
    return path;
  } catch (error) {
    const reason = messageOf(error).replace(/^E[A-Z]+: |,.*$/g, '');
    throw new HeadwayError(
      'Invalid',
      `cannot write to the data folder ${path} (${reason}); choose another with --data-dir`,
    );
  }
}

export async function readKeptToken(folder: string, file: string): Promise<string | undefined> {
  const text = await readFile(join(folder, file), 'utf8').catch(() => '');
  return text.trim() || undefined;
}

/** The token that was made at the first start. */
export async function keptToken(folder: string, file: string): Promise<string> {
  const kept = await readKeptToken(await prepareDataFolder(folder), file);
  if (kept) return kept;
  const token = randomBytes(24).toString('base64url');
  await writeFile(join(folder, file), `${token}\n`, { mode: 0o600 });
  return token;
}
