import { readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Consent } from '@/controller/ports/consent';
import type { Step } from '@/controller/ports/runner';
import { RUNTIME_NAMES } from '@/lib/api/runtimes';
import type { RuntimeStatus } from '@/lib/api/settings';
import { Emitter } from '@/lib/base/emitter';
import { HeadwayError } from '@/lib/model/errors';
import type { StepHold } from '@/lib/model/waits';

const FILE = 'runtime-choice';

/** The user's choice of runtime, kept in the data folder. */
export class RuntimeConsent implements Consent {
  private readonly granted = new Emitter<void>();
  private lastWrite: Promise<unknown> = Promise.resolve();

  private constructor(
    private readonly file: string,
    public status: RuntimeStatus,
  ) {}

  /** Consent to the sandbox does not extend to plain processes, should the sandbox stop working. */
  static async load(dataDir: string, status: RuntimeStatus): Promise<RuntimeConsent> {
    const file = join(dataDir, FILE);
    const saved = status.choice === 'needed' && (await readFile(file, 'utf8').catch(() => '')).trim();
    const applies = saved === status.runtime || saved === 'process';
    return new RuntimeConsent(file, applies ? { ...status, choice: 'saved' } : status);
  }

  allows({ runsAnywhere }: Pick<Step, 'runsAnywhere'>): boolean {
    return this.status.choice !== 'needed' || runsAnywhere === true;
  }

  /** Resolves once the step is allowed, and tells `onHold` if that is not at once. */
  async wait(step: Step, signal: AbortSignal, onHold: (hold: StepHold) => void): Promise<void> {
    if (this.allows(step)) return;
    signal.throwIfAborted();
    const { runtime } = this.status;
    await new Promise<void>((resolve, reject) => {
      const unsubscribe = this.granted.subscribe(() => {
        unsubscribe();
        resolve();
      });
      signal.addEventListener('abort', () => {
        unsubscribe();
        reject(signal.reason);
      });
      onHold({
        kind: 'runtime',
        detail: `no container engine works here. To run steps ${RUNTIME_NAMES[runtime]} instead of in their images, allow it in the dashboard's settings or start Headway with --runtime ${runtime}`,
      });
    });
  }

  async choose(runtime: string | undefined): Promise<void> {
    const { runtime: offered, choice } = this.status;
    if (choice === 'flag') throw new HeadwayError('Conflict', `--runtime or HEADWAY_RUNTIME has chosen ${offered}`);
    if (choice === 'unneeded')
      throw new HeadwayError('Conflict', 'steps run in their images; there is nothing to choose');
    if (runtime !== undefined && runtime !== offered) {
      throw new HeadwayError('Conflict', `the runtime on offer is ${offered}; use --runtime to choose another`);
    }
    // In turn, so that the file and the status agree after two requests at once.
    const write = this.lastWrite.then(async () => {
      await (runtime ? writeFile(this.file, `${runtime}\n`) : rm(this.file, { force: true }));
      this.status = { ...this.status, choice: runtime ? 'saved' : 'needed' };
      if (runtime) this.granted.emit();
    });
    this.lastWrite = write.catch(() => undefined);
    return write;
  }
}
