// How the matches of a pattern begin, for a quick search where it has no fixed text.
import { compileRegex } from '@/lib/language/regex';

/** One step of a program of re2js, which gives it no type. */
interface Instruction {
  readonly op: number;
  readonly out: number;
  readonly arg: number;
  /** One character, or the first and the last of each range. */
  readonly runes: ArrayLike<number>;
}

const [LAST_BRANCH, FAIL, MATCH, FIRST_CHARACTER] = [2, 5, 6, 8];
const IGNORES_CASE = 1;
/** A larger class rules out little, and is slow to compile. */
const MAX_RANGES = 64;

/**
 * One class for each of the first characters of any match, up to `length`. With no repetition and no alternative in it,
 * JavaScript's engine cannot backtrack.
 */
export function startOfMatches(pattern: string, length: number): RegExp {
  const { inst: program, start }: { inst: readonly Instruction[]; start: number } = compileRegex(pattern).re2().prog;
  const classes: string[] = [];
  let flags = 'u';
  for (let next = [start]; classes.length < length; ) {
    const reached = reachable(program, next);
    if (reached.some(({ op }) => op === MATCH)) break;
    if (reached.some(({ runes, arg }) => runes.length === 1 && arg & IGNORES_CASE)) flags = 'iu';
    classes.push(classOf(reached));
    next = reached.map(({ out }) => out);
  }
  return new RegExp(classes.join(''), flags);
}

/** Those that read a character or end the match. An assertion such as `^` is taken to hold. */
function reachable(program: readonly Instruction[], from: readonly number[]): Instruction[] {
  const found: Instruction[] = [];
  const places = new Set(from);
  for (const place of places) {
    const instruction = program[place];
    if (!instruction || instruction.op === FAIL) continue;
    const { op, out, arg } = instruction;
    if (op === MATCH || op >= FIRST_CHARACTER) found.push(instruction);
    else if (op <= LAST_BRANCH) places.add(out).add(arg);
    else places.add(out);
  }
  return found;
}

function classOf(instructions: readonly Instruction[]): string {
  const ranges = new Set<string>();
  for (const { runes } of instructions) {
    for (let at = 0; at < runes.length; at += 2) {
      const first = runes[at] ?? 0;
      const range = [first, runes[at + 1] ?? first].map((rune) => `\\u{${rune.toString(16)}}`).join('-');
      if (ranges.add(range).size > MAX_RANGES) return '[^]';
    }
  }
  return `[${[...ranges].join('')}]`;
}
