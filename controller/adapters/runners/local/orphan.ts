import type { Attempt, StepReport } from '@/controller/ports/runner';
import { describeFault } from '../../executor/files';
import type { AttemptFolder } from './layout';
import { NEVER_STARTED, Reporter } from './reporter';
import type { Runtimes } from './runtimes/choose';
import { Supervised } from './supervisor/supervised';
import { readPrepared } from './workspace';

/** Ends what an earlier server started in a folder, with no need to know which step that was. */
export class Leftovers {
  /** Whether anything had been started there. */
  readonly ended: Promise<boolean>;
  private commands: readonly Supervised[] = [];

  constructor(folder: AttemptFolder, runtimes: Runtimes) {
    this.ended = this.end(folder, runtimes);
  }

  detach(): void {
    for (const command of this.commands) command.detach();
  }

  private async end(folder: AttemptFolder, runtimes: Runtimes): Promise<boolean> {
    const prepared = readPrepared(folder);
    if (!prepared) return false;
    // Only a container takes its runtime to be ended, and with its engine gone it is gone too.
    const runtime = await runtimes.get(prepared.runtime).catch(() => undefined);
    this.commands = folder.journals().map(({ container, path }) => {
      const signal = runtime?.signal?.bind(runtime, folder, container);
      return new Supervised({ journal: path, graceMs: prepared.graceMs, signal });
    });
    for (const command of this.commands) command.stop();
    await Promise.allSettled(this.commands.map((command) => command.ended()));
    return true;
  }
}

/** An attempt that we are asked to stop before we were asked to start or adopt it. */
export class Orphan {
  readonly reporter: Reporter;
  readonly done: Promise<void>;

  constructor(
    attempt: Attempt,
    private readonly leftovers: Leftovers,
    onReport: (report: StepReport) => void,
  ) {
    this.reporter = new Reporter(attempt, onReport);
    this.done = leftovers.ended.then(
      (exists) => this.reporter.finish(exists ? { exists, phase: 'Failed', message: 'stopped' } : NEVER_STARTED),
      (error) => this.reporter.finish({ phase: 'Error', message: describeFault(error) }),
    );
  }

  /** It is being stopped already. */
  stop(): void {}

  detach(): void {
    this.reporter.silence();
    this.leftovers.detach();
  }
}
