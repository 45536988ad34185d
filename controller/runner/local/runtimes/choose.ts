import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Log } from '../../../loop/log';
import { ContainerRuntime } from './container';
import { findEngine } from './engine';
import { createProcessRuntime } from './process';
import type { Runtime, RuntimeKind } from './runtime';
import { checkSandbox, createSandboxRuntime } from './sandbox';

export type RuntimeChoice = RuntimeKind | 'auto';

const BEST_FIRST: readonly RuntimeKind[] = ['container', 'sandbox'];

/** The runtimes that work here. A step is adopted by the one that started it, whatever is chosen today. */
export class Runtimes {
  private readonly opened = new Map<RuntimeKind, Promise<Runtime>>();

  constructor(private readonly dataDir: string) {}

  get(kind: RuntimeKind): Promise<Runtime> {
    const runtime = this.opened.get(kind) ?? this.open(kind);
    this.opened.set(kind, runtime);
    return runtime;
  }

  async choose(choice: RuntimeChoice, log: Log): Promise<Runtime> {
    if (process.platform === 'win32') throw new HeadwayError('Unsupported', 'on Windows, local mode runs under WSL');
    if (choice !== 'auto') return this.get(choice);
    for (const kind of BEST_FIRST) {
      try {
        return await this.get(kind);
      } catch (error) {
        log.debug({}, messageOf(error));
      }
    }
    return this.get('process');
  }

  private async open(kind: RuntimeKind): Promise<Runtime> {
    try {
      if (kind === 'process') return createProcessRuntime();
      if (kind === 'container') return new ContainerRuntime(await findEngine());
      await checkSandbox();
      return createSandboxRuntime(this.dataDir);
    } catch (error) {
      this.opened.delete(kind);
      throw new HeadwayError('Unsupported', `the ${kind} runtime does not work here: ${messageOf(error).trim()}`);
    }
  }
}
