import { setImmediate as drainPromises } from 'node:timers/promises';
import { messageOf } from '@/lib/model/json';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { breachOfContinuation } from './continuation';
import type { FaultRates } from './faults';
import type { Breach } from './rules';
import { FAULT_PHASE_MS, type Scenario } from './scenario';
import { Users } from './users';
import { type Observer, World } from './world';

/** Far more than the largest scenario needs, so that reaching it means work without end. */
const TICK_BUDGET = 100_000;

export interface Simulation {
  readonly digest: string;
  /** The first one found; the simulation stops there. */
  readonly breach?: Breach;
  readonly fired: FaultRates;
  readonly steps: number;
  /** Each run's and node's final phase, by name. */
  readonly phases: Readonly<Record<string, string>>;
}

function awaitsPerson({ status, nodes }: Run): boolean {
  const waits = [status, ...nodes.pick(nodes.group('heldUp'))].flatMap((each) => each.waits ?? []);
  return waits.some(({ kind }) => kind === 'person');
}

/** Lets time pass until nothing more happens. Nobody but an event wakes a run: the safety sweep is off. */
async function runUntilQuiet(world: World): Promise<void> {
  // A controller that has just been started has set no timer yet.
  await drainPromises();
  for (let ticks = 0; world.breaches.length === 0 && (await world.clock.tick()); ticks += 1) {
    // Not through `report`, which may pass it over: nothing else would end this loop.
    if (ticks > TICK_BUDGET)
      world.breaches.push({ rule: 'bounded-work', detail: 'the controller never comes to rest' });
  }
}

function* breachesWhenIdle({ store, machine, leader }: World): Generator<Breach> {
  for (const { metadata, status, nodes } of store.current.values()) {
    const open = nodes.pick(nodes.group('wakeable')).map(({ name, waits }) => `${name} ${JSON.stringify(waits)}`);
    if (!hasEnded(status.phase))
      yield { rule: 'every-run-ends', detail: `${metadata.name}: ${JSON.stringify(status.waits)} ${open.join(' ')}` };
  }
  for (const { step } of machine.processes.values())
    yield { rule: 'nothing-is-left', detail: `the step ${step.nodeName}` };
  for (const { lock } of leader.controller.insight.locks()) yield { rule: 'nothing-is-left', detail: `a ${lock.kind}` };
}

function schedule(world: World, users: Users, scenario: Scenario): void {
  const at = (atMs: number, what: string, work: () => Promise<void>): void =>
    void world.clock.after(atMs, () => {
      world.trace(what);
      work().catch((error: unknown) =>
        world.report([{ rule: 'actions-are-total', detail: `${what}: ${messageOf(error)}` }]),
      );
    });
  for (const { name, atMs, spec } of scenario.workflows) at(atMs, `submit ${name}`, () => users.submit(name, spec));
  for (const action of scenario.actions) at(action.atMs, `${action.verb} ${action.workflow}`, () => users.act(action));
  const { schedule: cron, taskActions } = world;
  for (const plan of scenario.taskActions ?? []) {
    at(plan.atMs, `submit ${plan.name}`, () => taskActions.submit(plan));
    if (plan.abortAfterMs) at(plan.atMs + plan.abortAfterMs, `abort ${plan.name}`, () => taskActions.abort(plan));
  }
  if (cron) {
    at(0, 'a schedule is made', () => cron.create());
    at(FAULT_PHASE_MS, 'the schedule is suspended', () => cron.suspend());
  }
  at(FAULT_PHASE_MS, 'the faults stop', async () => world.faults.stop());
}

async function play(scenario: Scenario, observer: Observer): Promise<Simulation> {
  const world = new World(scenario, observer);
  const users = new Users(scenario, world.store, world.clock);
  await users.prepare();
  await world.taskActions.watch((breaches) => world.report(breaches));
  schedule(world, users, scenario);
  // Waiting for a person is not a bug, so such runs are resumed whenever the simulation is idle.
  for (let writes = -1; writes < world.writes; ) {
    await runUntilQuiet(world);
    writes = world.writes;
    if (world.breaches.length > 0) break;
    const waiting = [...world.store.current.values()].filter(awaitsPerson);
    for (const { metadata } of waiting) await users.act({ atMs: 0, workflow: metadata.name, verb: 'resume' });
  }
  if (world.breaches.length === 0) world.report([...breachesWhenIdle(world), ...world.taskActions.breachesWhenIdle()]);
  if (world.breaches.length === 0 && world.isFenced) world.report((await world.schedule?.breachesWhenIdle()) ?? []);
  if (world.breaches.length === 0) {
    const { writes } = world;
    world.restart();
    await runUntilQuiet(world);
    if (world.writes > writes)
      world.report([{ rule: 'rest-is-final', detail: 'a new controller found something to write' }]);
  }
  const phases = [...world.store.current.values()].flatMap(({ metadata, status, nodes }) => [
    [`run ${metadata.name}`, status.phase],
    ...[...nodes.all()].map(({ name, phase }) => [name, phase]),
  ]);
  const { faults, machine, breaches } = world;
  return {
    digest: world.digest(),
    breach: breaches[0],
    fired: faults.fired,
    steps: machine.createdCount,
    phases: Object.fromEntries(phases),
  };
}

/** The same scenario always gives the same simulation. */
export async function simulate(scenario: Scenario, observer: Observer = {}): Promise<Simulation> {
  const withFaults = await play(scenario, observer);
  if (withFaults.breach || !scenario.timeless) return withFaults;
  const ofContinuation = breachOfContinuation(scenario.seed);
  if (ofContinuation && (observer.rule ?? ofContinuation.rule) === ofContinuation.rule)
    return { ...withFaults, breach: ofContinuation };
  const withoutFaults = await play({ ...scenario, faults: {} }, { rule: observer.rule });
  if (withoutFaults.breach) return withoutFaults;
  const differing = Object.keys({ ...withoutFaults.phases, ...withFaults.phases }).find(
    (name) => withoutFaults.phases[name] !== withFaults.phases[name],
  );
  if (differing === undefined && withoutFaults.steps === withFaults.steps) return withFaults;
  return {
    ...withFaults,
    breach: {
      rule: 'faults-change-no-outcome',
      detail: differing
        ? `${differing} is ${withFaults.phases[differing]}, not ${withoutFaults.phases[differing]}`
        : `${withFaults.steps} steps, not ${withoutFaults.steps}`,
    },
  };
}
