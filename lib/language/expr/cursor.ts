import { type LanguageError, quoted, UnsupportedError } from '../errors';
import { LIMITS } from '../limits';
import { syntaxError, type Token } from './lexer';

/** A bracket takes a parser through more calls than an operator does. */
export const BRACKET_LEVELS = 2;

/** A parser's place in its tokens. It also bounds the depth of the tree, so that walking one cannot overflow. */
export class Cursor {
  private index = 0;
  private depth = 0;
  private readonly end: Token;

  constructor(
    private readonly tokens: readonly Token[],
    sourceLength: number,
  ) {
    this.end = { kind: 'end', text: '', offset: sourceLength };
  }

  peek(ahead = 0): Token {
    return this.tokens[this.index + ahead] ?? this.end;
  }

  next(): Token {
    const token = this.peek();
    this.index += 1;
    return token;
  }

  at(text: string, ahead = 0): boolean {
    const token = this.peek(ahead);
    return token.kind !== 'literal' && token.text === text;
  }

  take(text: string): boolean {
    const found = this.at(text);
    if (found) this.index += 1;
    return found;
  }

  expect(text: string): void {
    if (!this.take(text)) throw this.unexpected(quoted(text));
  }

  word(): string {
    if (this.peek().kind !== 'word') throw this.unexpected('a name');
    return this.next().text;
  }

  finish(): void {
    if (this.peek().kind !== 'end') throw this.unexpected('an operator');
  }

  unexpected(wanted: string): LanguageError {
    const { kind, text, offset } = this.peek();
    return syntaxError(`expected ${wanted} but found ${kind === 'end' ? 'the end' : quoted(text)}`, offset);
  }

  /** Counts more levels, until the enclosing `nested` returns. */
  deepen(levels = 1): void {
    this.depth += levels;
    if (this.depth > LIMITS.expressionDepth) {
      const most = `${LIMITS.expressionDepth} levels deep (an operator is one, and a bracket two)`;
      throw new UnsupportedError(`it is more than ${most} at character ${this.peek().offset + 1}`);
    }
  }

  nested<T>(parse: () => T, levels = 1): T {
    const outer = this.depth;
    this.deepen(levels);
    const result = parse();
    this.depth = outer;
    return result;
  }

  /** Items between commas, up to and including `close`. */
  list<T>(close: string, item: (index: number) => T): T[] {
    const items: T[] = [];
    while (!this.take(close)) {
      items.push(item(items.length));
      if (!this.at(close) && !this.take(',')) throw this.unexpected(`',' or ${quoted(close)}`);
    }
    return items;
  }
}
