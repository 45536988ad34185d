// One simulation: the production controller, killed and restarted, between a simulated store, machine and users.
import { createHash } from 'node:crypto';
import { silentLog } from '@/controller/base/log';
import { decide } from '@/controller/engine/decide';
import type { Attempt, Step } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import { startCron } from '@/controller/reconcilers/cron/controller';
import { startFlyte } from '@/controller/reconcilers/flyte/controller';
import { WorkflowController } from '@/controller/reconcilers/workflow/controller';
import { messageOf } from '@/lib/model/json';
import { keyText } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { LockRef } from '@/lib/model/waits';
import { ProcessClock, SimulatedClock } from './clock';
import { connect, type Link } from './connection';
import { Faults } from './faults';
import { breachesOfFacts, breachesOfLocks, breachesOfPass, breachesOfWrite } from './invariants';
import { Machine } from './machine';
import { type MemoryStore, openMemoryStore } from './memory-store';
import type { Breach, Rule } from './rules';
import type { Scenario } from './scenario';
import { Schedule } from './schedules';
import { TaskActions } from './task-actions';
import { SEMAPHORE_SIZE } from './users';

interface Replica {
  readonly clock: ProcessClock;
  readonly controller: WorkflowController;
  kill(): void;
}

export interface Observer {
  readonly print?: (line: string) => void;
  /** Breaches of other rules are passed over, so that they cannot hide one of this. */
  readonly rule?: Rule;
}

export class World {
  readonly clock = new SimulatedClock();
  readonly store: MemoryStore = openMemoryStore(this.clock);
  readonly faults: Faults;
  readonly machine: Machine;
  readonly breaches: Breach[] = [];
  readonly taskActions = new TaskActions(this.store);
  readonly schedule?: Schedule;
  leader: Replica;
  writes = 0;
  private readonly hash = createHash('sha256');

  constructor(
    private readonly scenario: Scenario,
    private readonly observer: Observer,
  ) {
    this.faults = new Faults(scenario.seed, scenario.faults);
    this.machine = new Machine(scenario.seed, this.clock, this.faults, {
      created: (step, isSecond) => this.onCreated(step, isSecond),
      released: (attempt) => this.onReleased(attempt),
    });
    this.schedule = scenario.schedule && new Schedule(scenario.schedule, this.store);
    this.store.onRunWritten((run, before, isGone) => this.onWritten(run, before, isGone));
    this.leader = this.startReplica();
  }

  digest(): string {
    return this.hash.copy().digest('hex').slice(0, 16);
  }

  trace(line: string): void {
    const stamped = `${String(this.clock.elapsedMs).padStart(7)} ${line}`;
    this.hash.update(stamped);
    this.observer.print?.(stamped);
  }

  report(breaches: Iterable<Breach>): void {
    for (const breach of breaches) {
      if (this.observer.rule && this.observer.rule !== breach.rule) continue;
      this.trace(`BREACH ${breach.rule}: ${breach.detail}`);
      this.breaches.push(breach);
    }
  }

  /** A version check protects a run, but cannot fence a former leader's pods, or its grants to other runs. */
  private get hadTwoLeaders(): boolean {
    return this.faults.fired.twoLeaders !== undefined;
  }

  /** A late write of a dead controller is a second leader for a moment. */
  get isFenced(): boolean {
    return !this.hadTwoLeaders && this.faults.fired.delayedWrite === undefined;
  }

  restart(): void {
    this.leader.kill();
    this.leader = this.startReplica();
  }

  private startReplica(): Replica {
    const clock = new ProcessClock(this.clock);
    const link: Link = {
      clock,
      worldClock: this.clock,
      faults: this.faults,
      beforeWrite: () => this.injectProcessFaults(replica),
      crash: () => this.crash(replica),
    };
    const store = connect(this.store, link);
    const controller = new WorkflowController({
      store,
      runner: this.machine.runnerFor(link),
      clock,
      log: silentLog,
      settings: this.scenario.settings,
      sweepMs: 0,
      decide: (...given) => {
        const decision = decide(...given);
        this.report(breachesOfFacts(given[1], decision));
        // It costs more than all the rest, and a pass that was resumed looks at everything anyway.
        if (!clock.isDead && !given[1].some(({ kind }) => kind === 'resumed'))
          this.report(breachesOfPass(decide, given, decision));
        return decision;
      },
      onPass: ({ loop, key, retryState }) => retryState && this.trace(`${loop} ${key}: ${retryState.error}`),
    });
    const kill = (): void => {
      clock.kill();
      void store.close();
    };
    const replica: Replica = { clock, controller, kill };
    this.trace('a controller starts');
    controller
      .start()
      .catch((error: unknown) => this.report([{ rule: 'controller-starts', detail: messageOf(error) }]));
    // Production tries a failed start again in the same process; starting another process does that and more.
    this.startSideLoops(store, link).catch(() => this.crash(replica));
    return replica;
  }

  private async startSideLoops(store: Store, link: Link): Promise<void> {
    const options = { clock: link.clock, log: silentLog, sweepMs: 0 };
    const history = { list: async () => ({ runs: [] }) };
    if (this.schedule) await startCron({ store, history, machineZone: 'UTC' }, options);
    if (this.scenario.taskActions)
      await startFlyte(store.objects, this.machine.runnerFor(link), { ...options, maxAgeMs: 3_600_000 });
  }

  private crash(replica: Replica): void {
    if (replica.clock.isDead) return;
    this.trace('a controller crashes');
    replica.kill();
    if (replica !== this.leader) return;
    this.clock.after(this.faults.random.between(10, 2000), () => {
      this.leader = this.startReplica();
    });
  }

  private injectProcessFaults(replica: Replica): void {
    const { faults, clock } = this;
    if (replica !== this.leader || replica.clock.isDead) return;
    if (faults.fires('clockJump')) replica.clock.offsetMs = faults.random.between(-5000, 5000);
    if (!faults.fires('twoLeaders')) return;
    this.trace('the leader pauses, and another takes over');
    replica.clock.pause();
    this.leader = this.startReplica();
    const pauseMs = faults.random.between(100, 5000);
    clock.after(pauseMs, () => replica.clock.resume());
    clock.after(pauseMs + faults.random.between(10, 2000), () => replica.kill());
  }

  private onWritten(run: Run, before: Run | undefined, isGone: boolean): void {
    this.writes += 1;
    const moved = [...run.nodes.all()].filter((node) => node.phase !== before?.nodes.get(node.id)?.phase);
    const nodes = moved.map(({ name, phase }) => `${name}=${phase}`).sort();
    this.trace(`write ${run.metadata.name} ${isGone ? 'deleted' : run.status.phase} ${nodes.join(' ')}`);
    if (isGone) return;
    this.report(breachesOfWrite(before, run));
    const ofSchedule = this.schedule?.breachesOfWrite(before, run) ?? [];
    if (!this.isFenced) return;
    this.report([...ofSchedule, ...breachesOfLocks(this.store.current.values(), (lock) => this.limitOf(lock))]);
  }

  private limitOf({ kind, namespace }: LockRef): number {
    const { parallelism = 0, namespaceParallelism = 0 } = this.scenario.settings;
    return {
      mutex: 1,
      database: 1,
      semaphore: SEMAPHORE_SIZE,
      parallelism: namespace ? namespaceParallelism : parallelism,
    }[kind];
  }

  private storedNode({ run: id, nodeId, epoch }: Attempt): { run?: Run; isOpen: boolean } {
    const stored = this.store.current.get(keyText(id));
    const run = stored?.metadata.uid === id.uid ? stored : undefined;
    const node = run?.nodes.get(nodeId);
    return { run, isOpen: node?.epoch === epoch && node.step !== undefined && !hasEnded(node.phase) };
  }

  private onCreated({ attempt, nodeName, owner }: Step, isSecond: boolean): void {
    this.trace(`step ${nodeName} is created`);
    const { run, isOpen } = this.storedNode(attempt);
    if (this.hadTwoLeaders || !(run ?? owner)) return;
    if (isSecond) this.report([{ rule: 'one-process-per-attempt', detail: nodeName }]);
    if (!run) return;
    const isKnown =
      isOpen || run.nodes.get(attempt.nodeId)?.step || run.nodes.size === 0 || run.status.epoch > attempt.epoch;
    if (!isKnown) this.report([{ rule: 'intent-before-action', detail: nodeName }]);
  }

  private onReleased(attempt: Attempt): void {
    if (this.storedNode(attempt).isOpen || this.taskActions.awaits(attempt))
      this.report([{ rule: 'stored-before-released', detail: attempt.podName }]);
  }
}
