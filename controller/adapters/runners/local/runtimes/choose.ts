import { errorCodeOf } from '@/controller/adapters/executor/files';
import type { RuntimeStatus } from '@/lib/api/settings';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { ContainerRuntime } from './container';
import { NotInstalled } from './engine';
import { findEngine } from './find-engine';
import { createProcessRuntime } from './process';
import type { LocalRuntime, RuntimeKind } from './runtime';
import { checkSandbox, createSandboxRuntime } from './sandbox';

const BEST_FIRST: readonly RuntimeKind[] = ['container', 'sandbox'];

function isMissing(error: unknown): boolean {
  return error instanceof NotInstalled || errorCodeOf(error) === 'ENOENT';
}

/** The runtimes that work here. A step is adopted by the one that started it, whatever is chosen today. */
export class Runtimes {
  private readonly opened = new Map<RuntimeKind, Promise<LocalRuntime>>();

  constructor(private readonly dataDir: string) {}

  get(kind: RuntimeKind): Promise<LocalRuntime> {
    const runtime = this.opened.get(kind) ?? this.open(kind);
    this.opened.set(kind, runtime);
    return runtime;
  }

  /** `auto` finds the best that works, and is no consent to run steps outside their images. */
  async select(wanted: RuntimeKind | 'auto'): Promise<RuntimeStatus> {
    if (process.platform === 'win32') throw new HeadwayError('Unsupported', 'on Windows, local mode runs under WSL');
    if (wanted !== 'auto') return { runtime: (await this.get(wanted)).kind, choice: 'flag', problems: [] };
    const problems: string[] = [];
    for (const kind of BEST_FIRST) {
      try {
        await this.get(kind);
        return { runtime: kind, choice: kind === 'container' ? 'unneeded' : 'needed', problems };
      } catch (error) {
        if (!(error instanceof Error && isMissing(error.cause))) problems.push(messageOf(error));
      }
    }
    return { runtime: 'process', choice: 'needed', problems };
  }

  private async open(kind: RuntimeKind): Promise<LocalRuntime> {
    try {
      if (kind === 'process') return createProcessRuntime();
      if (kind === 'container') return new ContainerRuntime(await findEngine(this.dataDir));
      await checkSandbox();
      return createSandboxRuntime(this.dataDir);
    } catch (error) {
      this.opened.delete(kind);
      const reason = messageOf(error)
        .trim()
        .replace(/\s*\n\s*/g, ' ');
      const refusal = new HeadwayError('Unsupported', `the ${kind} runtime does not work here: ${reason}`);
      throw Object.assign(refusal, { cause: error });
    }
  }
}
