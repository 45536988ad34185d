// The grammar of expr (expr-lang.org), by precedence climbing.
import { cachedByText } from '../cache';
import { BRACKET_LEVELS, Cursor } from './cursor';
import { syntaxError, tokenize } from './lexer';
import { PREDICATE_FUNCTIONS } from './library/predicates';
import type { Expression, Link } from './tree';
import type { Value } from './value';

const ORDERINGS = ['<', '>', '<=', '>='];
const NEGATABLE = ['in', 'matches', 'contains', 'startsWith', 'endsWith'];
const LEVELS: readonly (readonly [number, readonly string[]])[] = [
  [10, ['or', '||']],
  [15, ['and', '&&']],
  [20, ['==', '!=', ...ORDERINGS, ...NEGATABLE]],
  [25, ['..']],
  [30, ['+', '-']],
  [60, ['*', '/', '%']],
  [100, ['**', '^']],
  [500, ['??']],
];
const BINARY = new Map(LEVELS.flatMap(([level, operators]) => operators.map((operator) => [operator, level])));
const UNARY = new Map(Object.entries({ not: 50, '!': 50, '-': 90, '+': 90 }));
const ALIASES = new Map(Object.entries({ or: '||', and: '&&', not: '!', '^': '**' }));
const CONSTANTS = new Map(Object.entries({ true: true, false: false, nil: null }));
/** Go's months and weekdays are ints with a `String()` method. Ours are plain ints, so that pair is read as one. */
const NAMED_NUMBERS = new Map(Object.entries({ Month: 'January', Weekday: 'Monday' }));

function literal(value: Value): Expression {
  return { kind: 'literal', value };
}

function binary(operator: string, left: Expression, right: Expression): Expression {
  return { kind: 'binary', operator: ALIASES.get(operator) ?? operator, left, right };
}

class Parser {
  constructor(
    private readonly cursor: Cursor,
    private readonly locals: string[],
  ) {}

  /** Expressions between semicolons; the last gives the value. `levels` is how far it lies below what is around it. */
  sequence(levels = BRACKET_LEVELS): Expression {
    return this.cursor.nested(() => {
      const value = this.expression(0);
      if (!this.cursor.take(';') || this.cursor.peek().kind === 'end') return value;
      return { kind: 'let', name: ';', value, body: this.sequence(1) };
    }, levels);
  }

  private expression(levels = BRACKET_LEVELS): Expression {
    const { cursor } = this;
    return cursor.nested(() => {
      if (cursor.at('let') && cursor.peek(1).kind === 'word') return this.declaration();
      if (cursor.at('if')) return this.ifElse();
      let node = this.operation(0);
      while (cursor.take('|')) {
        cursor.deepen();
        node = this.operation(0, this.links(this.call(this.functionName(), [node])));
      }
      return cursor.take('?') ? this.ternary(node) : node;
    }, levels);
  }

  private declaration(): Expression {
    this.cursor.next();
    const name = this.cursor.word();
    this.cursor.expect('=');
    const value = this.expression(1);
    this.cursor.expect(';');
    return { kind: 'let', name, value, body: this.binding([name], () => this.sequence(1)) };
  }

  private binding(names: readonly string[], parse: () => Expression): Expression {
    this.locals.push(...names);
    const body = parse();
    this.locals.length -= names.length;
    return body;
  }

  private ifElse(): Expression {
    this.cursor.next();
    const test = this.expression();
    const yes = this.block();
    this.cursor.expect('else');
    return { kind: 'conditional', test, yes, no: this.cursor.at('if') ? this.expression(1) : this.block() };
  }

  private block(): Expression {
    this.cursor.expect('{');
    const body = this.sequence();
    this.cursor.expect('}');
    return body;
  }

  private ternary(test: Expression): Expression {
    const yes = this.cursor.at(':') ? test : this.expression(1);
    this.cursor.expect(':');
    return { kind: 'conditional', test, yes, no: this.expression(1) };
  }

  private operation(lowest: number, first?: Expression): Expression {
    const { cursor } = this;
    return cursor.nested(() => {
      let left = first ?? this.unary();
      let lastCompared: Expression | undefined;
      for (;;) {
        const negated = cursor.at('not') && NEGATABLE.includes(cursor.peek(1).text);
        const operator = cursor.peek(negated ? 1 : 0).text;
        const level = BINARY.get(operator);
        if (level === undefined || level < lowest) return left;
        if (negated) cursor.next();
        cursor.next();
        cursor.deepen();
        const right = this.operation(operator === '**' || operator === '^' ? level : level + 1);
        const orders = ORDERINGS.includes(operator);
        left =
          orders && lastCompared
            ? binary('&&', left, binary(operator, lastCompared, right))
            : binary(operator, left, right);
        if (negated) left = { kind: 'unary', operator: '!', operand: left };
        lastCompared = orders ? right : undefined;
      }
    }, 0);
  }

  private unary(): Expression {
    const { text } = this.cursor.peek();
    const level = UNARY.get(text);
    if (level === undefined) return this.links(this.primary());
    this.cursor.next();
    const operand = this.cursor.nested(() => this.operation(level));
    return { kind: 'unary', operator: ALIASES.get(text) ?? text, operand };
  }

  private primary(): Expression {
    const { cursor } = this;
    const { kind, text, value = null } = cursor.peek();
    if (kind === 'word' || cursor.take('::')) return this.named();
    if (text.startsWith('#') || cursor.at('.')) return this.pointer();
    if (cursor.take('[')) return { kind: 'list', elements: cursor.list(']', () => this.expression()) };
    if (cursor.take('{')) return { kind: 'map', entries: cursor.list('}', () => this.entry()) };
    if (cursor.take('(')) {
      const inner = this.sequence();
      cursor.expect(')');
      return inner;
    }
    if (kind !== 'literal') throw cursor.unexpected('a value');
    cursor.next();
    return literal(value);
  }

  private named(): Expression {
    const { cursor } = this;
    if (cursor.at('(', 1) || (cursor.at('sprig') && cursor.at('(', 3))) return this.call(this.functionName(), []);
    if (BINARY.has(cursor.peek().text)) throw cursor.unexpected('a value');
    const name = cursor.word();
    const constant = CONSTANTS.get(name);
    if (constant !== undefined) return literal(constant);
    return this.locals.includes(name) ? { kind: 'local', name } : { kind: 'variable', root: name, links: [] };
  }

  /** `.field` is short for `#.field`, so its dot is left for `links`. */
  private pointer(): Expression {
    const { text, offset } = this.cursor.peek();
    const name = text === '.' ? '#' : this.cursor.next().text;
    if (!this.locals.includes(name)) throw syntaxError(`'${text}' means nothing outside a predicate`, offset);
    return { kind: 'local', name };
  }

  private entry(): readonly [Expression, Expression] {
    const { cursor } = this;
    const { kind } = cursor.peek();
    if (kind !== 'word' && kind !== 'literal' && !cursor.at('(')) throw cursor.unexpected('a key');
    const key = kind === 'word' ? literal(cursor.word()) : this.primary();
    cursor.expect(':');
    return [key, this.expression()];
  }

  private functionName(): string {
    const name = this.cursor.word();
    return name === 'sprig' && this.cursor.take('.') ? `sprig.${this.cursor.word()}` : name;
  }

  private call(name: string, piped: readonly Expression[]): Expression {
    this.cursor.expect('(');
    const written = this.cursor.list(')', (index) =>
      PREDICATE_FUNCTIONS.has(name) && piped.length + index === 1 ? this.predicate(name) : this.expression(),
    );
    return { kind: 'call', name, args: [...piped, ...written] };
  }

  private predicate(functionName: string): Expression {
    const pointers = functionName === 'reduce' ? ['#', '#index', '#acc'] : ['#', '#index'];
    return this.binding(pointers, () => (this.cursor.at('{') ? this.block() : this.expression()));
  }

  private links(base: Expression): Expression {
    const links: Link[] = [];
    for (let link = this.link(); link; link = this.link()) links.push(link);
    if (links.length === 0) return base;
    if (base.kind === 'variable') return { ...base, links: [...base.links, ...links] };
    return { kind: 'chain', base, links };
  }

  private link(): Link | undefined {
    const { cursor } = this;
    const optional = cursor.take('?.');
    if (cursor.take('[')) return this.subscript(optional);
    if (!optional && !cursor.take('.')) return undefined;
    const name = cursor.word();
    if (!cursor.take('(')) return { kind: 'member', key: literal(name), optional };
    const args = cursor.list(')', () => this.expression());
    const layout = NAMED_NUMBERS.get(name);
    if (!layout || !cursor.at('.') || !cursor.at('String', 1)) return { kind: 'method', name, args, optional };
    this.link();
    return { kind: 'method', name: 'Format', args: [literal(layout)], optional };
  }

  private subscript(optional: boolean): Link {
    const { cursor } = this;
    const from = cursor.at(':') ? undefined : this.expression();
    if (from && cursor.take(']')) return { kind: 'member', key: from, optional };
    if (!cursor.take(':')) throw cursor.unexpected("']'");
    const to = cursor.at(']') ? undefined : this.expression();
    cursor.expect(']');
    return { kind: 'slice', from, to, optional };
  }
}

function parserWith(locals: readonly string[]): (source: string) => Expression {
  return cachedByText((source) => {
    const cursor = new Cursor(tokenize(source), source.length);
    const tree = new Parser(cursor, [...locals]).sequence(0);
    cursor.finish();
    return tree;
  });
}

export const parse = parserWith([]);
export const parsePredicate = parserWith(['#']);
