// Looks inside a running server.
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';
import type { Program } from '@/testing/product/cli';
import type { AgentSettings, Reading } from './probe-agent';

interface ProbeOptions extends Partial<AgentSettings> {
  readonly maxHeapMb?: number;
}

/** To start the server with. */
export function probeEnv({ tickMs = 10, collects = true, maxHeapMb }: ProbeOptions = {}): { NODE_OPTIONS: string } {
  const { outputFiles } = buildSync({
    entryPoints: [fileURLToPath(new URL('probe-agent.ts', import.meta.url))],
    define: { SETTINGS: JSON.stringify({ tickMs, collects }) },
    bundle: true,
    platform: 'node',
    format: 'esm',
    write: false,
  });
  const agent = `--import data:text/javascript;base64,${Buffer.from(outputFiles[0]?.text ?? '').toString('base64')}`;
  const heap = maxHeapMb && `--max-old-space-size=${maxHeapMb}`;
  return { NODE_OPTIONS: [process.env.NODE_OPTIONS, heap, agent].filter(Boolean).join(' ') };
}

/** Its stalls are those since it was last asked, or since the process started. */
export async function probe(program: Program): Promise<Reading> {
  const number = (program.stdout.match(/^reading /gm)?.length ?? 0) + 1;
  program.child.kill('SIGUSR2');
  const [, reading = ''] = await program.printed(new RegExp(`^reading ${number} (.*)\n`, 'm'));
  return JSON.parse(reading);
}
