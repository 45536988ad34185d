import type { Call } from '../model/template';
import { explained, quoted } from './errors';
import { BRACKET_LEVELS, Cursor } from './expr/cursor';
import { addToken, syntaxError, type Token } from './expr/lexer';

const TASK_RESULTS = [
  'Succeeded',
  'Failed',
  'Errored',
  'Skipped',
  'Omitted',
  'Daemoned',
  'AnySucceeded',
  'AllFailed',
] as const;
export type DependsResult = Readonly<Record<(typeof TASK_RESULTS)[number], boolean>>;

const TOKEN = /([a-zA-Z0-9][-a-zA-Z0-9]*)|&&|\|\||\S/g;

type DependsTest = (resultOf: (name: string) => DependsResult) => boolean;
type TaskLookup = (name: string) => Call | undefined;

export interface Depends {
  /** Every task that is named. All must have ended, or be running as daemons, before `holds` is asked. */
  readonly names: readonly string[];
  /** Those of `names` that are asked about their items, with AnySucceeded or AllFailed. */
  readonly loopNames: readonly string[];
  readonly holds: DependsTest;
}

/** What a bare task name asks for. */
function passed(name: string, byName: TaskLookup): DependsTest {
  const { failed = false, error = false } = byName(name)?.continueOn ?? {};
  return (resultOf) => {
    const result = resultOf(name);
    return (
      result.Succeeded || result.Skipped || result.Daemoned || (failed && result.Failed) || (error && result.Errored)
    );
  };
}

function tokenize(source: string): Token[] {
  const tokens: Token[] = [];
  TOKEN.lastIndex = 0;
  for (let match = TOKEN.exec(source); match; match = TOKEN.exec(source)) {
    addToken(tokens, { kind: match[1] === undefined ? 'symbol' : 'word', text: match[0], offset: match.index });
  }
  return tokens;
}

function parse(source: string, byName: TaskLookup): Depends {
  const cursor = new Cursor(tokenize(source), source.length);
  const names = new Set<string>();
  const loopNames = new Set<string>();

  function between(operator: string, operand: () => DependsTest): DependsTest[] {
    const tests = [operand()];
    while (cursor.take(operator)) tests.push(operand());
    return tests;
  }

  function either(): DependsTest {
    const options = between('||', () => allOf(between('&&', term)));
    return (resultOf) => options.some((test) => test(resultOf));
  }

  function term(): DependsTest {
    if (cursor.take('!')) {
      const inner = cursor.nested(term);
      return (resultOf) => !inner(resultOf);
    }
    if (!cursor.take('(')) return task();
    const inner = cursor.nested(either, BRACKET_LEVELS);
    cursor.expect(')');
    return inner;
  }

  function task(): DependsTest {
    const name = cursor.word();
    names.add(name);
    if (!cursor.take('.')) return passed(name, byName);
    const { text, offset } = cursor.next();
    const result = TASK_RESULTS.find((each) => each === text);
    if (!result) throw syntaxError(`task result ${quoted(text)} is not one of ${TASK_RESULTS.join(', ')}`, offset);
    if (result === 'AnySucceeded' || result === 'AllFailed') loopNames.add(name);
    return (resultOf) => resultOf(name)[result];
  }

  const holds = either();
  cursor.finish();
  return { names: [...names], loopNames: [...loopNames], holds };
}

function allOf(tests: readonly DependsTest[]): DependsTest {
  return (resultOf) => tests.every((test) => test(resultOf));
}

/** A task's `depends`, or its `dependencies`, as one test. */
export function dependsOf(task: Call, byName: TaskLookup): Depends {
  const { depends } = task;
  if (depends?.trim()) {
    return explained(
      () => `invalid depends ${quoted(depends)}`,
      () => parse(depends, byName),
    );
  }
  const names = [...new Set(task.dependencies ?? [])];
  return { names, loopNames: [], holds: allOf(names.map((name) => passed(name, byName))) };
}
