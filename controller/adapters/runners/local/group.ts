import { systemClock } from '@/controller/base/clock';
import type { ContainerReport } from '@/controller/ports/runner';
import { parseDurationMs } from '@/lib/language/duration';
import type { ContainerSet } from '@/lib/model/template';
import type { StepHold } from '@/lib/model/waits';
import { resourcesDurationOf } from '../resources-duration';
import { Member, type MemberOutcome, type Retries } from './member';
import { MAIN, type PlannedContainer } from './plan';
import type { StepVerdict } from './runtimes/runtime';
import type { Workspace } from './workspace';

export interface GroupOutcome extends StepVerdict {
  /** The outcome of the container that outputs come from, if it was reached. */
  readonly main?: MemberOutcome;
  /** Of the init container that failed. */
  readonly initExitCode?: number;
  readonly resourcesDuration?: Record<string, number>;
  readonly finishedMs: number;
}

export interface GroupState {
  /** When the first main container started. */
  readonly runningMs?: number;
  /** The init container that is running. */
  readonly initializing?: string;
  readonly pause?: StepHold;
  readonly setReports: Readonly<Record<string, ContainerReport>>;
  readonly sidecarFaults: readonly string[];
}

type Ended = readonly [name: string, outcome: MemberOutcome];

function retriesOf(strategy: ContainerSet['retryStrategy']): Retries | undefined {
  return strategy && { limit: Number(strategy.retries) || 0, delayMs: parseDurationMs(strategy.duration || 0) };
}

/** An attempt's containers, in a pod's order: init containers one by one, then the rest, and sidecars die with main. */
export class Group {
  private readonly init: readonly Member[];
  private readonly mains: readonly Member[];
  private readonly sidecars: readonly Member[];

  constructor(
    private readonly workspace: Workspace,
    onChange: () => void,
  ) {
    const memberOf = (container: PlannedContainer): Member => new Member(container, workspace, onChange);
    this.init = workspace.plan.init.map(memberOf);
    this.mains = workspace.plan.mains.map(memberOf);
    this.sidecars = workspace.plan.sidecars.map(memberOf);
  }

  get members(): Member[] {
    return [...this.init, ...this.mains, ...this.sidecars];
  }

  state(): GroupState {
    const starts = this.mains.flatMap(({ report }) => report.startedMs ?? []);
    return {
      runningMs: starts.length > 0 ? Math.min(...starts) : undefined,
      initializing: this.init.find(({ report }) => report.phase === 'Running')?.container.name,
      pause: this.members.find(({ pause }) => pause)?.pause,
      setReports: Object.fromEntries(this.mains.map(({ container, report }) => [container.name, report])),
      sidecarFaults: this.sidecars.flatMap(({ container, outcome }) =>
        outcome?.message && !outcome.stopped ? `The sidecar ${container.name} has ended: ${outcome.message}` : [],
      ),
    };
  }

  async run(): Promise<GroupOutcome> {
    const retries = retriesOf(this.workspace.step.template.containerSet?.retryStrategy);
    for (const member of this.init) {
      const { phase, message, exitCode, finishedMs } = await member.run();
      if (phase !== 'Succeeded')
        return { phase, message: `${member.container.name}: ${message}`, initExitCode: exitCode, finishedMs };
    }
    const running = Promise.all(
      this.sidecars.map(async (each): Promise<Ended> => [each.container.name, await each.run()]),
    );
    const mains = await this.runMains(retries);
    for (const sidecar of this.sidecars) sidecar.stop();
    const sidecars = (await running).filter(([, { stopped }]) => !stopped);
    const failures = [...mains, ...sidecars].filter(([, { phase }]) => phase !== 'Succeeded');
    return {
      phase: failures[0]?.[1].phase ?? 'Succeeded',
      message: failures.map(([name, { message }]) => `${name}: ${message}`).join('; ') || undefined,
      main: new Map(mains).get(MAIN),
      resourcesDuration: resourcesDurationOf(
        this.members.map(({ container }) => container),
        this.members.map(({ container, report }) => ({ ...report, name: container.name })),
      ),
      finishedMs: Math.max(...mains.map(([, { finishedMs }]) => finishedMs)),
    };
  }

  /** The plan lists every member after those that it depends on. */
  private runMains(retries: Retries | undefined): Promise<Ended[]> {
    const outcomes = new Map<string, Promise<MemberOutcome>>();
    const run = async (member: Member): Promise<MemberOutcome> => {
      for (const name of member.container.dependencies ?? []) {
        if ((await outcomes.get(name))?.phase === 'Succeeded') continue;
        return member.end({
          phase: 'Failed',
          message: `dependency "${name}" did not succeed`,
          finishedMs: systemClock.now(),
        });
      }
      return member.run(retries);
    };
    for (const member of this.mains) outcomes.set(member.container.name, run(member));
    return Promise.all(Array.from(outcomes, async ([name, outcome]): Promise<Ended> => [name, await outcome]));
  }
}
