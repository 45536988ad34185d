// Finds the claims that can never be granted. It plays the locks forward on the most hopeful terms: every step ends,
// every person answers, and whoever gets a lock gives it back. A claim that still waits after that waits for ever.
import { getOrInsert } from '../base/maps';
import { type RunNode, TOP } from '../model/node';
import type { Run } from '../model/run';
import type { LockParty, LockState } from '../model/waits';

export interface Claimant {
  readonly party: LockParty;
  readonly lines: Line[];
  readonly holds: boolean;
  /** Of a waiter: the holders that cannot end before it has run. */
  readonly holdsUp: Claimant[];
  /** Of a holder: the waiters that must run before it can end. */
  readonly needs: Claimant[];
  /** How many locks a waiter still lacks, or how many waiters a holder still needs. */
  lacks: number;
  isFree: boolean;
}

interface Line {
  readonly state: LockState;
  readonly holders: readonly Claimant[];
  readonly queue: readonly Claimant[];
  /** The waiters that it has found room for. */
  readonly admitted: Set<Claimant>;
  taken: number;
}

/** Why one waiter cannot have one lock. */
export interface Blockage {
  readonly waiter: Claimant;
  readonly state: LockState;
  /** A holder that never ends, or a waiter ahead for which the lock is reserved. Absent if the lock has no room at all. */
  readonly blocker?: Claimant;
  /** The waiter on which the blocker depends in turn. */
  readonly next?: Claimant;
}

export interface LockFacts {
  readonly locks: readonly LockState[];
  /** Asked only for the runs in which a node waits. */
  readonly runOf: (party: LockParty) => Run | undefined;
  /** A deadline that comes this soon after a wait began counts as its way out. */
  readonly patienceMs: number;
}

export function findBlockages(facts: LockFacts): Map<Claimant, Blockage> {
  const claimants = new Map<string, Claimant>();
  const lines = facts.locks.map((state) => lineOf(state, claimants));
  const waiters = [...claimants.values()].filter(({ holds }) => !holds);
  const leaving = waiters.filter((waiter) => !linkToHolders(waiter, claimants, facts));
  for (const each of claimants.values()) each.lacks = each.holds ? each.needs.length : each.lines.length;
  playForward(lines, [...leaving, ...[...claimants.values()].filter(({ lacks }) => lacks === 0)]);
  const blockages = waiters.filter(({ isFree }) => !isFree).flatMap((waiter) => blockageOf(waiter) ?? []);
  return new Map(blockages.map((blockage) => [blockage.waiter, blockage]));
}

function partyKey({ namespace, workflow, nodeId = TOP, controller }: LockParty): string {
  return JSON.stringify([namespace, workflow, nodeId, controller]);
}

function lineOf(state: LockState, claimants: Map<string, Claimant>): Line {
  const claimantOf = (party: LockParty, holds: boolean): Claimant =>
    getOrInsert(claimants, partyKey(party), () => ({
      party,
      holds,
      lines: [],
      holdsUp: [],
      needs: [],
      lacks: 0,
      isFree: false,
    }));
  const holders = state.holders.map((party) => claimantOf(party, true));
  const queue = state.queue.map((party) => claimantOf(party, false));
  const line = { state, holders, queue, admitted: new Set<Claimant>(), taken: holders.length };
  for (const claimant of [...holders, ...queue]) claimant.lines.push(line);
  return line;
}

/** False for a waiter that is about to leave the line, granted or not. */
function linkToHolders(waiter: Claimant, claimants: ReadonlyMap<string, Claimant>, facts: LockFacts): boolean {
  const { party } = waiter;
  if (party.nodeId === undefined || party.controller !== undefined) return true;
  const run = facts.runOf(party);
  const node = run?.nodes.get(party.nodeId);
  if (!run || !node || node.ending || run.spec.shutdown === 'Terminate') return false;
  const around = [...run.nodes.ancestors(node)];
  if (deadlineOf(run, around) - (node.claim?.sinceMs ?? 0) <= facts.patienceMs) return false;
  const ids = new Set([TOP, ...around.map(({ id }) => id)]);
  for (const nodeId of [...ids, ...daemonsOwnedBy(run, ids)]) {
    const holder = claimants.get(partyKey({ ...party, nodeId }));
    if (!holder?.holds) continue;
    holder.needs.push(waiter);
    waiter.holdsUp.push(holder);
  }
  return true;
}

function deadlineOf({ status }: Run, around: readonly RunNode[]): number {
  const waits = [status, ...around].flatMap(({ waits = [] }) => waits);
  return Math.min(...waits.flatMap(({ kind, untilMs }) => (kind === 'children' ? (untilMs ?? []) : [])));
}

/** A daemon runs, and keeps its locks, until the template around it has ended. */
function daemonsOwnedBy({ nodes }: Run, boundaryIds: ReadonlySet<string>): string[] {
  return nodes
    .pick(nodes.group('served'))
    .filter(({ daemoned, ending, boundaryId = TOP }) => daemoned && !ending && boundaryIds.has(boundaryId))
    .map(({ id }) => id);
}

/** As in the lock table, a lock keeps its room for the first in line, unless that one may be waiting for parallelism. */
function reserves({ lines }: Claimant): boolean {
  return lines.every(({ state }) => state.lock.kind !== 'parallelism');
}

/** Each claimant is freed once and admitted once by each of its locks, so this is linear in the claims. */
function playForward(lines: readonly Line[], free: Claimant[]): void {
  const admit = (line: Line): void => {
    const limit = line.state.isSizeUnknown ? Number.POSITIVE_INFINITY : line.state.limit;
    while (line.taken < limit) {
      const waiter = line.queue[line.admitted.size];
      if (!waiter) return;
      line.admitted.add(waiter);
      if (!waiter.isFree && reserves(waiter)) line.taken += 1;
      if (--waiter.lacks === 0) free.push(waiter);
    }
  };
  for (const line of lines) admit(line);
  for (const claimant of free) {
    if (claimant.isFree) continue;
    claimant.isFree = true;
    for (const holder of claimant.holdsUp) if (--holder.lacks === 0) free.push(holder);
    for (const line of claimant.lines) {
      if (claimant.holds || (line.admitted.has(claimant) && reserves(claimant))) line.taken -= 1;
      admit(line);
    }
  }
}

function blockageOf(waiter: Claimant): Blockage | undefined {
  const line = waiter.lines.find(({ admitted }) => !admitted.has(waiter));
  if (!line) return undefined;
  const { state } = line;
  if (state.limit === 0) return { waiter, state };
  const remains = ({ isFree }: Claimant): boolean => !isFree;
  const holder = waiter.holdsUp.find(({ lines }) => lines.includes(line)) ?? line.holders.find(remains);
  if (holder) return { waiter, state, blocker: holder, next: holder.needs.find(remains) };
  const ahead = line.queue.find((each) => remains(each) && reserves(each));
  return { waiter, state, blocker: ahead, next: ahead };
}
