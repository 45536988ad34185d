import { systemClock } from '@/controller/base/clock';
import { resume, terminate } from '@/controller/engine/actions';
import type { RunStore } from '@/controller/ports/store';
import { changeRun } from '@/controller/reconcilers/change-run';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { isStep } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run, RunPatch } from '@/lib/model/run';
import { awaitsRuntimeChoice } from '@/lib/model/waits';
import { blockersOf } from '@/lib/views/explanation';
import { describeWait } from '@/lib/views/waits';
import type { Display } from './displays';

/** npm passes a terminal's Ctrl-C on, so one press arrives twice. */
const SAME_PRESS_MS = 1000;
export const INTERRUPTED = 130;
const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** With no server there is no dashboard, so whatever a person would do to the run is done from here. */
class RunSupervisor {
  interruptedMs?: number;
  private asking = false;

  constructor(
    private readonly runs: RunStore,
    private run: Run,
    private readonly display: Display,
    private readonly approves: boolean,
  ) {}

  /** Ctrl-C: the first ends the steps, and another leaves without waiting for them. */
  interrupt(): void {
    if (systemClock.now() - (this.interruptedMs ?? systemClock.now()) > SAME_PRESS_MS) process.exit(INTERRUPTED);
    this.interruptedMs ??= systemClock.now();
    this.end('Stopping the steps…');
  }

  observe(run: Run): void {
    this.run = run;
    const waits = blockersOf(run)
      .flat()
      .map(({ wait }) => wait);
    // `ensureConsent` cannot foresee a template whose name is computed during the run.
    const unforeseen = waits.find(awaitsRuntimeChoice);
    if (unforeseen) return this.end(describeWait(unforeseen, { nowMs: systemClock.now() }));
    if (this.asking || run.spec.shutdown || !waits.some(({ kind }) => kind === 'person')) return;
    const atWork = run.nodes.pick(run.nodes.group('open')).some((node) => isStep(node) && !node.daemoned);
    if (this.approves) this.approve();
    else if (process.stdin.isTTY) this.ask();
    else if (!atWork && waits.every(({ untilMs }) => untilMs === undefined)) {
      this.end('The workflow waits for a person, and nobody is here to answer. --approve passes such steps.');
    }
  }

  private ask(): void {
    this.asking = true;
    this.display.note('Press Enter to approve, or Ctrl-C to stop.');
    process.stdin.once('data', () => {
      this.asking = false;
      this.display.note('');
      this.approve();
    });
  }

  private approve(): void {
    this.change((run) => resume(run, {}, systemClock.now())).catch((error) =>
      this.end(`Cannot approve: ${messageOf(error)}`),
    );
  }

  private end(reason: string): void {
    if (this.run.spec.shutdown || hasEnded(this.run.status.phase)) return;
    this.display.note(reason);
    this.change(terminate).catch((error) => this.display.note(`Cannot stop it: ${messageOf(error)}`));
  }

  private change(edit: (run: Run) => RunPatch): Promise<Run> {
    return changeRun(this.runs, this.run.metadata, edit);
  }
}

/** Shows a run, and answers for it, until it has ended. */
export async function supervise(
  runs: RunStore,
  first: Run,
  display: Display,
  approves: boolean,
): Promise<{ run: Run; interrupted: boolean }> {
  const supervisor = new RunSupervisor(runs, first, display, approves);
  const interrupt = (): void => supervisor.interrupt();
  for (const signal of ENDING_SIGNALS) process.setMaxListeners(0).on(signal, interrupt);
  try {
    const run = await new Promise<Run>((resolve, reject) => {
      const unwatch = runs.watch((event) => {
        if (event.run.metadata.uid !== first.metadata.uid || event.type === 'created') return;
        if (event.type === 'deleted')
          return reject(new HeadwayError('NotFound', 'the workflow was deleted while it ran'));
        display.update(event.run, event.changedIds);
        if (!hasEnded(event.run.status.phase)) return supervisor.observe(event.run);
        unwatch();
        resolve(event.run);
      });
    });
    return { run, interrupted: supervisor.interruptedMs !== undefined };
  } finally {
    display.close();
  }
}
