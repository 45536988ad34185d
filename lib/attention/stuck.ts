// Runs that no event can free, in words.
import { groupBy } from '../base/maps';
import { keyText } from '../model/objects';
import type { Run } from '../model/run';
import type { Diagnosis, LockParty, LockState } from '../model/waits';
import { stepPath } from '../views/names';
import { foreignPartyName, lockName } from '../views/waits';
import { type Concern, type Evidence, type Remedy, subjectOf } from './concern';
import { type Blockage, type Claimant, findBlockages, type LockFacts } from './deadlock';

/** A longer chain of waits is cut short. */
const MAX_LINKS = 12;

type RunOf = LockFacts['runOf'];

export interface Stuck extends Diagnosis {
  readonly evidence: readonly Evidence[];
  readonly remedy: Remedy;
}

/** The runs that wait for a lock which they can never have, by `keyText`. */
export function stuckOnLocks(facts: LockFacts): Map<string, Stuck> {
  const blockages = findBlockages(facts);
  const own = [...blockages.values()].filter(({ waiter }) => waiter.party.controller === undefined);
  const byRun = groupBy(own, ({ waiter }) => runKeyOf(waiter.party));
  return new Map([...byRun].map(([key, [first]]) => [key, explain(chainFrom(first, blockages), facts.runOf)]));
}

/**
 * The runs that `stuckOnLocks` has to see to judge this one, by `keyText`: itself, and in turn the holders of what these
 * wait for and the waiters that reserve it while they lack another lock. Any other waiter is granted and gives back.
 */
export function runsInTheWay(locks: readonly LockState[], runKey: string): Set<string> {
  const places = locks.flatMap((state) => state.queue.map((party) => ({ state, party })));
  const placesByRun = groupBy(places, ({ party }) => runKeyOf(party));
  const placesByWaiter = groupBy(places, ({ party }) => `${runKeyOf(party)}/${party.nodeId}`);
  const lacksSeveral = (party: LockParty): boolean =>
    placesByWaiter.get(`${runKeyOf(party)}/${party.nodeId}`)?.length !== 1;
  const [found, visited] = [new Set([runKey]), new Set<LockState>()];
  for (const key of found) {
    for (const { state } of placesByRun.get(key) ?? []) {
      if (visited.has(state)) continue;
      visited.add(state);
      for (const party of [...state.holders, ...state.queue.filter(lacksSeveral)]) found.add(runKeyOf(party));
    }
  }
  return found;
}

/** What attach mode has found goes first, since it knows of pods too. */
export function stuckConcern(run: Run, onLocks: Stuck | undefined): Concern | undefined {
  const { stuck: found, startedMs } = run.status;
  const stuck: Stuck | undefined = found ? { ...found, evidence: [], remedy: { action: 'open' } } : onLocks;
  if (!stuck) return undefined;
  const { cause, evidence, wayOut, remedy } = stuck;
  const node = run.nodes.get(stuck.nodeId);
  const waitedMs = (node ?? run.status).waits?.[0]?.sinceMs;
  const sinceMs = waitedMs ?? startedMs ?? Date.parse(run.metadata.creationTimestamp);
  const key = `stuck/${run.metadata.uid}`;
  return { ...subjectOf(run, node), kind: 'stuck', key, sinceMs, cause, evidence, wayOut, remedy };
}

export function runKeyOf({ namespace, workflow }: LockParty): string {
  return keyText({ namespace, name: workflow });
}

type Chain = readonly [Blockage, ...Blockage[]];

/** Follows the waits until they come round, or end at a lock without room. */
function chainFrom(first: Blockage, blockages: ReadonlyMap<Claimant, Blockage>): Chain {
  const chain: [Blockage, ...Blockage[]] = [first];
  for (let { next } = first; next && chain.length < MAX_LINKS; ) {
    const link = blockages.get(next);
    if (!link || chain.includes(link)) break;
    chain.push(link);
    next = link.next;
  }
  return chain;
}

function explain(chain: Chain, runOf: RunOf): Stuck {
  const [{ waiter, state, blocker }] = chain;
  const lock = lockName(state.lock);
  const common = { nodeId: waiter.party.nodeId, evidence: chain.map((link) => evidenceOf(link, runOf)) };
  const terminate: Remedy = { action: 'terminate' };
  if (!blocker) {
    const cause = `It waits for ${lock}, whose size ${state.problem ? `cannot be read: ${state.problem}` : 'is 0'}.`;
    const place = state.lock.kind === 'database' ? 'the lock database' : 'the ConfigMap';
    const wayOut = `Raise the size in ${place}, and the run goes on by itself. Or terminate the run.`;
    return { ...common, evidence: [], kind: 'noRoom', cause, wayOut, remedy: terminate };
  }
  const isOwn = ({ party }: Claimant): boolean => runKeyOf(party) === runKeyOf(waiter.party);
  const comesRoundAt = chain.findIndex((link) => link.waiter === chain.at(-1)?.next);
  const cycle = comesRoundAt < 0 ? [] : chain.slice(comesRoundAt);
  if (!cycle.some((link) => isOwn(link.waiter))) {
    const cause = `It waits for ${lock}, behind a run that is stuck.`;
    const wayOut = 'Free or terminate the run that is in its way, and this one goes on by itself.';
    return { ...common, kind: 'behind', cause, wayOut, remedy: { action: 'locks' } };
  }
  if (cycle.every((link) => isOwn(link.waiter))) {
    const cause = `It waits for ${lock}, which it can only get once it has gone on: the run waits on itself.`;
    const wayOut = 'Terminate the run, and change its manifest so that it does not wait for a lock that it holds.';
    return { ...common, kind: 'cycle', cause, wayOut, remedy: terminate };
  }
  const cause = `It waits for ${lock} in a cycle of runs, each of which waits for the next.`;
  const wayOut = 'Terminate one run of the cycle, and the others go on. To prevent it, ask for the locks together.';
  return { ...common, kind: 'cycle', cause, wayOut, remedy: terminate };
}

function evidenceOf({ waiter, state, blocker, next }: Blockage, runOf: RunOf): Evidence {
  const namespaces = [waiter, blocker].flatMap((each) => each?.party.namespace ?? []);
  const waits = `${nameOf(waiter, runOf)} waits for ${lockName(state.lock)}`;
  if (!blocker || !next) return { text: `${waits}, which has no room at all.`, namespaces };
  const name = nameOf(blocker, runOf);
  const text = blocker.holds
    ? `${waits}, which ${name} holds until ${nameOf(next, runOf)} has run.`
    : `${waits}, which is reserved for ${name}, ahead of it in line.`;
  return { text, namespaces };
}

function nameOf({ party }: Claimant, runOf: RunOf): string {
  if (party.controller !== undefined) return foreignPartyName(party);
  const nodes = party.nodeId === undefined ? undefined : runOf(party)?.nodes;
  const node = nodes?.get(party.nodeId);
  if (!nodes || !node || node.name === party.workflow) return party.workflow;
  const role = node.daemon ? 'the daemon ' : node.role === 'hook' ? 'the hook ' : '';
  return `${role}${party.workflow} › ${stepPath(nodes, node)}`;
}
