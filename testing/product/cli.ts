import { type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { until } from './until';

export const HEADWAY = fileURLToPath(new URL('../../dist/headway.js', import.meta.url));

/** Left to itself, Headway would pull images on a machine that has Docker. */
const HEADWAY_RUNTIME =
  process.env.HEADWAY_RUNTIME ??
  (spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-pid', 'true']).status === 0 ? 'sandbox' : 'process');

/** Failed runs are kept there, and must not fill the home folder of whoever runs the tests. */
const XDG_STATE_HOME = join(tmpdir(), 'headway-test-state');

export interface ProgramOptions {
  readonly env?: Readonly<Record<string, string | undefined>>;
  readonly cwd?: string;
  readonly uid?: number;
  readonly gid?: number;
  readonly input?: string | Uint8Array;
}

export interface Exit {
  readonly code: number | null;
  readonly stdout: string;
  readonly stderr: string;
}

/** A program under test, with all that it has printed. */
export class Program {
  readonly child: ChildProcessWithoutNullStreams;
  readonly exit: Promise<Exit>;
  stdout = '';
  stderr = '';
  private ended = false;

  constructor(command: string, args: readonly string[], { env, input, ...options }: ProgramOptions = {}) {
    const inherited = Object.entries(process.env).filter(([name]) => !/^(HEADWAY_|ARGO_|FORCE_COLOR)/.test(name));
    this.child = spawn(command, args, {
      ...options,
      env: Object.fromEntries([
        ...inherited,
        ...Object.entries({ HEADWAY_RUNTIME, XDG_STATE_HOME, ...env }),
      ]) as NodeJS.ProcessEnv,
    });
    for (const stream of ['stdout', 'stderr'] as const) {
      this.child[stream].setEncoding('utf8').on('data', (text: string) => {
        this[stream] += text;
      });
    }
    // A program may exit without reading its input.
    this.child.stdin.on('error', () => {}).end(input);
    this.exit = once(this.child, 'close').then(([code]) => {
      this.ended = true;
      return { code, stdout: this.stdout, stderr: this.stderr };
    });
  }

  printed(pattern: RegExp): Promise<RegExpExecArray> {
    return until(`the program to print ${pattern}`, () => {
      const match = pattern.exec(this.stdout + this.stderr);
      if (!match && this.ended) throw new Error(`ended without printing ${pattern}:\n${this.stdout}${this.stderr}`);
      return match;
    });
  }
}

export function startHeadway(args: readonly string[], options?: ProgramOptions): Program {
  return new Program(process.execPath, [HEADWAY, ...args], options);
}

export function headway(args: readonly string[], options?: ProgramOptions): Promise<Exit> {
  return startHeadway(args, options).exit;
}
