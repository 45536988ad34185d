// Plays one workflow again and again, with guessed values in place of what its steps would give.
import type { Step } from '@/controller/ports/runner';
import { sameData } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { type Run, specOf } from '@/lib/model/run';
import { parameterText } from '@/lib/model/template';
import type { Reply } from '@/lib/model/workflow-test';
import { stepOf } from '@/lib/views/attempts';
import { type Played, play, type Script } from '../play/player';
import { type Subject, workflowOf } from '../play/subject';
import { FIRST_GUESS } from './clues';
import { declaredName, lastPart } from './defects';

/** A step that still fails after these is retried without end, or up to a limit that its strategy shows. */
const MAX_ATTEMPTS = 100;
export const MAX_NODES_PER_PLAY = 50_000;

/** A step's output, or a parameter of the workflow, whose value is ours to choose. */
export interface Unknown {
  readonly key: string;
  /** Of the step or the parameter. */
  readonly name: string;
  /** The only values that it may have, if they are declared. */
  readonly choices?: readonly string[];
}

export interface Guesses {
  /** By the unknown's key. */
  readonly values: ReadonlyMap<string, string>;
  /** Holds only for the first node that has this unknown, so that a recursion which it starts also ends. */
  readonly once?: { readonly key: string; readonly value: string };
}

/** What is done to a run. */
export interface Disturbance {
  readonly replyTo?: (run: Run, node: RunNode) => Reply | undefined;
  readonly stopsAt?: Script['stopsAt'];
}

export interface GuessedPlay extends Played {
  readonly unknowns: readonly Unknown[];
}

type Guess = (unknown: Unknown) => string | undefined;

function guessedReply(run: Run, node: RunNode, step: Step | undefined, guess: Guess): Reply | undefined {
  const unknownOf = (output: string, choices?: readonly string[]): Unknown => ({
    // The same at every depth of a recursion.
    key: `${lastPart(declaredName(run, node))} ${output}`,
    name: node.call ?? '',
    choices,
  });
  const declared = (step ? step.template.outputs : node.outputs)?.parameters ?? [];
  const parameters = declared.flatMap(({ name, value, valueFrom, enum: own }) => {
    if (value != null || !valueFrom) return [];
    const choices = step ? undefined : (own ?? node.inputs?.parameters?.find((each) => each.name === name)?.enum);
    const guessed = guess(unknownOf(`parameters.${name}`, choices?.map(parameterText)));
    const fallback = step && valueFrom.default == null ? FIRST_GUESS : undefined;
    return (guessed ?? fallback) === undefined ? [] : [[name, guessed ?? fallback]];
  });
  if (!step) return parameters.length > 0 ? { parameters: Object.fromEntries(parameters) } : undefined;
  // A guessed body would not meet the condition of an `http` step.
  const givesResult = step.template.http ? !step.template.http.successCondition : step.captureResult;
  const result = givesResult ? (guess(unknownOf('result')) ?? FIRST_GUESS) : undefined;
  return { parameters: Object.fromEntries(parameters), result };
}

export class GuessingPlayer {
  /** Over all plays, as a measure of the work done. */
  nodesPlayed = 0;
  private last: { readonly parameters: StringMap; readonly subject: Subject } | undefined;

  /** The `given` parameters are never guessed, and the `assumed` ones have no value in the manifest. */
  constructor(
    readonly subject: Subject,
    private readonly given: StringMap,
    private readonly assumed: StringMap,
  ) {}

  async play({ values, once }: Guesses, { replyTo, stopsAt }: Disturbance = {}): Promise<GuessedPlay> {
    const unknowns = new Map<string, Unknown>();
    let onceFor: string | undefined;
    const guessFor =
      (asker: string): Guess =>
      (unknown) => {
        unknowns.set(unknown.key, unknown);
        return unknown.key === once?.key && (onceFor ??= asker) === asker ? once.value : values.get(unknown.key);
      };
    const chosen = [...values, ...(once ? [[once.key, once.value] as const] : [])].flatMap(([key, value]) =>
      key.startsWith('=') ? [[key.slice(1), value]] : [],
    );
    const played = await play(this.subjectWith({ ...this.assumed, ...Object.fromEntries(chosen), ...this.given }), {
      replyTo: (run, node, step) =>
        replyTo?.(run, node) ?? guessedReply(run, node, step, guessFor(stepOf(run.nodes, node).id)),
      stopsAt,
      maxAttempts: MAX_ATTEMPTS,
      maxNodes: MAX_NODES_PER_PLAY,
    });
    this.nodesPlayed += played.run.nodes.size + 1;
    return { ...played, unknowns: [...unknowns.values(), ...this.parametersOf(played.run)] };
  }

  /** Plays share their passes as long as they have one subject. */
  private subjectWith(parameters: StringMap): Subject {
    if (!this.last || !sameData(this.last.parameters, parameters))
      this.last = { parameters, subject: { ...this.subject, workflow: workflowOf(this.subject.origin, parameters) } };
    return this.last.subject;
  }

  private parametersOf(run: Run): Unknown[] {
    return (specOf(run).arguments?.parameters ?? [])
      .filter(({ name }) => !Object.hasOwn(this.given, name))
      .map(({ name, enum: choices }) => ({ key: `=${name}`, name, choices: choices?.map(parameterText) }));
  }
}
