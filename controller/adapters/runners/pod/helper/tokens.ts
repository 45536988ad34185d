import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';

/** Made inside the pod, so that reading the pod's spec does not give them away. A plugin may run as any user. */
export async function makeTokens(files: readonly string[]): Promise<void> {
  process.umask(0o022);
  for (const file of files) {
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, randomBytes(24).toString('hex'));
  }
}
