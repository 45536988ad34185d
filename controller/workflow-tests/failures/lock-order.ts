// Runs that are each sound can still deadlock together, if one takes a lock inside another and the order comes round.
import { groupBy } from '@/lib/base/maps';
import { quoted } from '@/lib/language/errors';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { CronWorkflow } from '@/lib/model/manifest';
import { TOP } from '@/lib/model/node';
import { type LockRef, lockKey } from '@/lib/model/waits';
import { lockName } from '@/lib/views/waits';
import type { Played } from '../play/player';
import { kindOf, nameOf, type Source, type Subject } from '../play/subject';
import { declaredName } from './defects';
import { type Finding, findingAt, nameIn } from './finding';

/** A step that asks for one lock while something around it holds another. */
export interface Nesting {
  readonly origin: Source;
  readonly held: LockRef;
  readonly wanted: LockRef;
  /** What keeps others out meanwhile: the mutexes that are held, and a schedule that allows one run at a time. */
  readonly guards: readonly (string | Source)[];
  readonly at: Finding;
}

function isSolitary(origin: Source): boolean {
  const policy = kindOf(origin) === CRON_WORKFLOW.kind && (origin.value as CronWorkflow).spec.concurrencyPolicy;
  return policy === 'Forbid' || policy === 'Replace';
}

export function nestingsOf(subject: Subject, played: Played): Nesting[] {
  const { run, traces, limitOf } = played;
  const { origin } = subject;
  const claiming = [...run.nodes.all()].filter(({ id }) => traces.get(id)?.locks);
  return [...groupBy(claiming, (node) => declaredName(run, node)).values()].flatMap(([node]) => {
    const around = [TOP, ...[...run.nodes.ancestors(node)].map(({ id }) => id)];
    const allHeld = around.flatMap((id) => traces.get(id)?.locks ?? []);
    const guards = [
      ...allHeld.filter((lock) => limitOf(lock) === 1).map(lockKey),
      ...(isSolitary(origin) ? [origin] : []),
    ];
    const at = findingAt(subject, played, node, 'deadlock', `${nameIn(played, node)} of ${quoted(nameOf(origin))}`);
    return allHeld.flatMap((held) =>
      (traces.get(node.id)?.locks ?? []).map((wanted) => ({ origin, held, wanted, guards, at })),
    );
  });
}

/** The shortest way from what `first` wants back to what it holds, by steps that can all wait at one time. */
function cycleFrom(first: Nesting, byHeld: ReadonlyMap<string, readonly Nesting[]>): Nesting[] | undefined {
  const seen = new Set<Nesting>([first]);
  const chains = [[first]];
  for (const chain of chains) {
    const wanted = lockKey((chain.at(-1) ?? first).wanted);
    if (wanted === lockKey(first.held)) return chain;
    for (const next of byHeld.get(wanted) ?? []) {
      const isKeptOut = chain.some(({ guards }) => guards.some((guard) => next.guards.includes(guard)));
      if (!isKeptOut && seen.size < seen.add(next).size) chains.push([...chain, next]);
    }
  }
  return undefined;
}

/** Each cycle once, with the workflow in which its first step stands. */
export function lockCycles(nestings: readonly Nesting[]): { origin: Source; finding: Finding }[] {
  const byHeld = groupBy(nestings, ({ held }) => lockKey(held));
  const cycles = nestings.flatMap((first) => {
    const cycle = cycleFrom(first, byHeld);
    // A semaphore that is taken inside itself runs out only if other runs can take it too.
    const isAlone = cycle?.length === 1 && first.guards.some((guard) => guard !== lockKey(first.held));
    return cycle && !isAlone ? [{ first, cycle }] : [];
  });
  const locksOf = ({ cycle }: (typeof cycles)[number]): string =>
    cycle
      .map(({ held }) => lockKey(held))
      .sort()
      .join();
  return [...groupBy(cycles, locksOf).values()].map(([{ first, cycle }]) => {
    const links = cycle.map(
      ({ at, held, wanted }) => `${at.message} takes ${lockName(wanted)} inside ${lockName(held)}`,
    );
    return {
      origin: first.origin,
      finding: { ...first.at, message: `runs at the same time can deadlock: ${links.join(', and ')}` },
    };
  });
}
