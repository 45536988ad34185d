// Finds values with which the workflow runs through, and more that lead into the branches that those leave out.
import { isLeaf } from '@/lib/model/node';
import { UnfitReply } from '../play/replies';
import type { Clues } from './clues';
import { declaredName, defectsOf, isAmong } from './defects';
import {
  type GuessedPlay,
  type Guesses,
  type GuessingPlayer,
  MAX_NODES_PER_PLAY,
  type Unknown,
} from './guessing-player';

/** Each of the two searches ends when it has played this many nodes. */
const SEARCH_BUDGET = 20_000;

/** One way through the workflow, on which no step fails. */
export interface Path {
  readonly guesses: Guesses;
  readonly played: GuessedPlay;
}

function stepsOf({ run, traces }: GuessedPlay): Set<string> {
  const started = [...run.nodes.all()].filter((node) => isLeaf(node) && traces.get(node.id)?.startedTurn);
  return new Set(started.map((node) => declaredName(run, node)));
}

function defectCount(played: GuessedPlay): number {
  const names = defectsOf(played).map(({ node }) => declaredName(played.run, node));
  return new Set(names).size + Number(played.run.nodes.size >= MAX_NODES_PER_PLAY);
}

/** To come further counts first, since a mended step may only uncover the next that needs a value. */
function isBetter(played: GuessedPlay, than: GuessedPlay): boolean {
  const fewerDefects = defectCount(than) - defectCount(played);
  if (defectCount(played) === 0) return fewerDefects > 0;
  return (stepsOf(played).size - stepsOf(than).size || fewerDefects) > 0;
}

/** The steps that a `when` kept from running. */
export function skippedIn({ run }: GuessedPlay): string[] {
  return [...run.nodes.all()]
    .filter(({ phase, message }) => phase === 'Skipped' && message?.startsWith("when '"))
    .map((node) => declaredName(run, node));
}

export class PathFinder {
  constructor(
    private readonly player: GuessingPlayer,
    private readonly clues: Clues,
  ) {}

  /** The first may still have defects, if no value removes them. */
  async find(): Promise<[Path, ...Path[]]> {
    const guesses = { values: new Map() };
    const first = await this.mend({ guesses, played: await this.player.play(guesses) });
    return [first, ...(await this.branchesOf(first))];
  }

  private async mend(start: Path): Promise<Path> {
    const limit = this.player.nodesPlayed + SEARCH_BUDGET;
    let best = start;
    for (let improved = true; improved && defectCount(best.played) > 0; ) {
      improved = false;
      for (const { key, value } of this.alternatives(best)) {
        if (this.player.nodesPlayed > limit) break;
        const path = await this.attempt({ values: new Map([...best.guesses.values, [key, value]]) });
        improved = path !== undefined && isBetter(path.played, best.played);
        if (path && improved) {
          best = path;
          break;
        }
      }
    }
    return best;
  }

  private async branchesOf(first: Path): Promise<Path[]> {
    const limit = this.player.nodesPlayed + SEARCH_BUDGET;
    const paths = [first];
    const reached = stepsOf(first.played);
    for (const from of paths) {
      const { values, once: before } = from.guesses;
      const kept = before ? new Map([...values, [before.key, before.value]]) : values;
      const skipped = [...new Set(skippedIn(from.played))];
      for (const once of this.alternatives(from)) {
        if (this.player.nodesPlayed > limit || skipped.every((name) => isAmong(name, reached))) break;
        const path = once.key === before?.key ? undefined : await this.attempt({ values: kept, once });
        if (!path || defectCount(path.played) > defectCount(first.played)) continue;
        const known = reached.size;
        for (const name of stepsOf(path.played)) reached.add(name);
        if (reached.size > known) paths.push(path);
      }
    }
    return paths.slice(1);
  }

  private alternatives({ played }: Path): { key: string; value: string }[] {
    const rank = ({ name }: Unknown): number => (this.clues.steers(name) ? 0 : 1);
    return played.unknowns
      .toSorted((a, b) => rank(a) - rank(b))
      .flatMap(({ key, choices = this.clues.candidates }) => choices.map((value) => ({ key, value })));
  }

  /** Nothing if a person could not give that answer. */
  private async attempt(guesses: Guesses): Promise<Path | undefined> {
    try {
      return { guesses, played: await this.player.play(guesses) };
    } catch (error) {
      if (error instanceof UnfitReply) return undefined;
      throw error;
    }
  }
}
