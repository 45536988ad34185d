import { randomBytes } from 'node:crypto';
import { access, appendFile, constants, mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

export const TOKEN_FILE = 'token';
export const READ_ONLY_TOKEN_FILE = 'read-only-token';
export const SELF_SIGNED_CERT_FILE = 'self-signed.crt';
export const SELF_SIGNED_KEY_FILE = 'self-signed.key';
const OWN_FILES = [
  SELF_SIGNED_CERT_FILE,
  SELF_SIGNED_KEY_FILE,
  TOKEN_FILE,
  READ_ONLY_TOKEN_FILE,
  'headway.db*',
  'headway.lock',
  'history.db*',
  'history.lock',
  'attention.db*',
  'attention.lock',
  'runtime-choice',
  'sessions',
  'steps',
  'open-runs',
  'crashes',
  'artifacts',
  'volumes',
];
const OWN_NAME = new RegExp(`^(${OWN_FILES.join('|').replaceAll('*', '.*')})$`);

/** Makes the folder if need be, for this user alone, and gives its absolute path. */
export async function prepareDataFolder(folder: string): Promise<string> {
  const path = resolve(folder);
  try {
    await mkdir(path, { recursive: true, mode: 0o700 });
    await access(path, constants.W_OK);
    await ignoreInGit(path);
    return path;
  } catch (error) {
    const reason = messageOf(error).replace(/^E[A-Z]+: |,.*$/g, '');
    throw new HeadwayError(
      'Invalid',
      `cannot write to the data folder ${path} (${reason}); choose another with --data-dir`,
    );
  }
}

/** The folder holds the admin token and Secrets, and by default it lies in the user's project. */
async function ignoreInGit(folder: string): Promise<void> {
  const file = join(folder, '.gitignore');
  const rules = await readFile(file, 'utf8').catch(() => undefined);
  if (rules === undefined && (await readdir(folder)).every((name) => OWN_NAME.test(name)))
    return writeFile(file, '*\n');
  // The folder also holds files of the user's, such as with `--data-dir .`, and git must still see those.
  const lines = rules?.split(/\r?\n/) ?? [];
  const missing = OWN_FILES.map((name) => `/${name}`).filter((rule) => !lines.includes(rule));
  if (!lines.includes('*') && missing.length > 0) await appendFile(file, `\n${missing.join('\n')}\n`);
}

export async function readKeptToken(folder: string, file: string): Promise<string | undefined> {
  const text = await readFile(join(folder, file), 'utf8').catch(() => '');
  return text.trim() || undefined;
}

/** The token that was made at the first start. */
export async function loadOrCreateToken(folder: string, file: string): Promise<string> {
  const kept = await readKeptToken(await prepareDataFolder(folder), file);
  if (kept) return kept;
  const token = randomBytes(24).toString('base64url');
  await writeFile(join(folder, file), `${token}\n`, { mode: 0o600 });
  return token;
}
