// Docker and Podman, through their command lines, which agree on all that is used here but where `name` is asked.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { errorCodeOf } from '@/controller/adapters/executor/files';
import { isRecord } from '@/lib/model/json';
import type { StringMap } from '@/lib/model/objects';

export const ENGINES = ['podman', 'docker'] as const;
const CALL_TIMEOUT_MS = 120_000;
/** Podman's `--init` needs this program, which its packages only recommend. */
const CATATONIT = ['/usr/libexec/podman/catatonit', '/usr/lib/podman/catatonit', '/usr/bin/catatonit'];

interface CallOptions {
  /** Zero is no limit. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly input?: Buffer;
  /** Added to the server's own. */
  readonly env?: StringMap;
}

/** Its absence is no surprise to the user, unlike a program that is there and does not work. */
export class NotInstalled extends Error {}

export class Engine {
  constructor(readonly name: (typeof ENGINES)[number]) {}

  /** Without an init, a command is process 1, and ignores SIGTERM unless it has a handler. */
  get hasInit(): boolean {
    return this.name === 'docker' || process.platform !== 'linux' || CATATONIT.some((path) => existsSync(path));
  }

  /** Gives what it prints. Its errors hold the engine's own words, and not the arguments, which may be secret. */
  async call(
    args: readonly string[],
    { timeoutMs = CALL_TIMEOUT_MS, signal, input, env }: CallOptions = {},
  ): Promise<string> {
    const called = promisify(execFile)(this.name, args, {
      timeout: timeoutMs,
      signal,
      env: { ...process.env, ...env },
    });
    called.child.stdin?.on('error', () => undefined).end(input);
    try {
      return (await called).stdout.trim();
    } catch (error) {
      if (errorCodeOf(error) === 'ENOENT') throw new NotInstalled(`${this.name} is not installed`);
      const said = isRecord(error) && typeof error.stderr === 'string' ? error.stderr.trim().slice(-600) : '';
      throw new Error(
        `${this.name} ${args[0]}: ${said.replace(/^Error(?: response from daemon)?: /gm, '') || 'it did not finish'}`,
      );
    }
  }

  async succeeds(args: readonly string[]): Promise<boolean> {
    return this.call(args).then(
      () => true,
      () => false,
    );
  }
}
