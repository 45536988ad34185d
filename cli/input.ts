import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';

export interface Input {
  readonly name: string;
  readonly bytes: Uint8Array<ArrayBuffer>;
}

/** A file, or with `-` standard input. */
export async function readInput(path: string): Promise<Input> {
  try {
    const bytes = path === '-' ? await buffer(process.stdin) : await readFile(path);
    return { name: path === '-' ? '<stdin>' : path, bytes: new Uint8Array(bytes) };
  } catch (error) {
    throw new HeadwayError('Invalid', `cannot read ${path}: ${messageOf(error).replace(/^E[A-Z]+: |,.*$/g, '')}`);
  }
}
