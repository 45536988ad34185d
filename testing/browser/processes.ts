import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

/** The command lines, on this machine, that hold the word. */
export async function processesNaming(word: string): Promise<string[]> {
  const { stdout } = await promisify(execFile)('ps', ['-A', '-ww', '-o', 'args='], { maxBuffer: 2 ** 26 });
  return stdout.split('\n').filter((line) => line.includes(word));
}
