// Other people's servers, started on loopback for the length of a test.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { until } from './product/until';
import { freePort } from './server';

export function isInstalled(program: string): boolean {
  return (process.env.PATH ?? '').split(':').some((folder) => existsSync(join(folder, program)));
}

/** Resolves once it listens on the port that `argsFor` is given. */
export async function startServer(
  program: string,
  argsFor: (port: number) => string[],
): Promise<{ port: number; printed(): string }> {
  const port = await freePort();
  const server = spawn(program, argsFor(port), { stdio: ['ignore', 'pipe', 'pipe'] });
  let printed = '';
  for (const stream of [server.stdout, server.stderr]) {
    stream.on('data', (chunk) => {
      printed += chunk;
    });
  }
  onTestFinished(async () => {
    if (server.kill('SIGKILL')) await once(server, 'exit');
  });
  await until(`${program} to listen`, () => {
    if (server.exitCode !== null) throw new Error(`${program} ended: ${printed}`);
    const socket = connect(port, '127.0.0.1');
    return once(socket, 'connect')
      .then(
        () => true,
        () => false,
      )
      .finally(() => socket.destroy());
  });
  return { port, printed: () => printed };
}
