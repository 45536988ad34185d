// Docker and Podman, through their command lines, which agree on all that is used here but where `name` is asked.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { promisify } from 'node:util';
import { errorCodeOf } from '@/controller/adapters/executor/files';
import { isRecord, messageOf } from '@/lib/model/json';

const ENGINES = ['podman', 'docker'] as const;
const CALL_TIMEOUT_MS = 120_000;
const PROBE_TIMEOUT_MS = 20_000;
const PROBE_IMAGE = 'localhost/headway-probe';
const PROBE_COMMAND = '/headway-probe';
const EMPTY_TAR = Buffer.alloc(1024);
/** Podman's `--init` needs this program, which its packages only recommend. */
const CATATONIT = ['/usr/libexec/podman/catatonit', '/usr/lib/podman/catatonit', '/usr/bin/catatonit'];

interface CallOptions {
  /** Zero is no limit. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
  readonly input?: Buffer;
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
    { timeoutMs = CALL_TIMEOUT_MS, signal, input }: CallOptions = {},
  ): Promise<string> {
    const called = promisify(execFile)(this.name, args, { timeout: timeoutMs, signal });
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

  /**
   * An engine can answer and still be unable to start anything. This starts a container from an empty image, so nothing
   * is pulled: an engine that gets as far as missing the command works.
   */
  async check(): Promise<void> {
    const quickly = { timeoutMs: PROBE_TIMEOUT_MS };
    if (this.name === 'docker') await this.checkDockerSocket();
    await this.call(['image', 'inspect', PROBE_IMAGE], quickly).catch(() =>
      this.call(['import', '-', PROBE_IMAGE], { ...quickly, input: EMPTY_TAR }),
    );
    await this.call(['run', '--rm', '--pull=never', '--network=none', PROBE_IMAGE, PROBE_COMMAND], quickly).catch(
      (error) => {
        if (!messageOf(error).includes(PROBE_COMMAND)) throw error;
      },
    );
  }

  /** Steps' folders are mounted by path, which an engine on another machine cannot do. */
  private async checkDockerSocket(): Promise<void> {
    const host = await this.call(['context', 'inspect', '--format', '{{.Endpoints.docker.Host}}']);
    if (!host.startsWith('unix://')) throw new Error(`docker's engine is not on this machine (${host})`);
    if (!existsSync(host.slice('unix://'.length))) throw new Error("docker's engine is not running");
  }
}

/** Rejects with each engine's reason if none works. */
export async function findEngine(): Promise<Engine> {
  const failures: unknown[] = [];
  for (const engine of ENGINES.map((name) => new Engine(name))) {
    try {
      await engine.check();
      return engine;
    } catch (error) {
      failures.push(error);
    }
  }
  const broken = failures.filter((error) => !(error instanceof NotInstalled));
  if (broken.length === 0) throw new NotInstalled('neither podman nor docker is installed');
  throw new Error(broken.map(messageOf).join('; '));
}
