// Looks inside a running server.
import { readFileSync } from 'node:fs';
import { transformSync } from 'esbuild';
import type { Program } from '@/testing/product/cli';
import type { Reading } from './probe-agent';

const { code } = transformSync(readFileSync(new URL('probe-agent.ts', import.meta.url), 'utf8'), { loader: 'ts' });

/** To start the server with. */
export const PROBE_ENV = {
  NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ''} --import data:text/javascript;base64,${Buffer.from(code).toString('base64')}`,
};

export async function probe(program: Program): Promise<Reading> {
  const number = (program.stdout.match(/^reading /gm)?.length ?? 0) + 1;
  program.child.kill('SIGUSR2');
  const [, reading = ''] = await program.printed(new RegExp(`^reading ${number} (.*)\n`, 'm'));
  return JSON.parse(reading);
}
