import { explained, LanguageError, quoted } from '../errors';
import { type Scope, scopeOf } from '../scope';
import { member, slice } from './access';
import { Budget, bounded, sizeOf } from './budget';
import { functionNamed } from './library';
import { methodNamed } from './library/methods';
import { PREDICATE_FUNCTIONS } from './library/predicates';
import { type Builtin, bool, type CallContext, type Predicate, type Sources } from './library/signature';
import { applyBinary, applyUnary } from './operators';
import { parsePredicate } from './parser';
import type { Expression, Link } from './tree';
import { display, type Value } from './value';
import { hasVariable, readVariable } from './variables';

export interface EvaluationOptions extends Sources {
  /** The caller will leave a failed tag in place, so an unknown variable must fail, not read as nil. */
  lenient?: boolean;
  /** Shared by evaluations that must be bounded together. */
  budget?: Budget;
}

interface Locals {
  readonly name: string;
  readonly value: Value;
  readonly outer: Locals | undefined;
}

type Of<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

/** These read one element, or only the length, however large their argument is. */
const CONSTANT_TIME = new Set(['len', 'get', 'first', 'last', 'type']);
const NO_VARIABLES = scopeOf({});

class Evaluator {
  private readonly context: CallContext;
  private readonly variables = new Map<string, Value | undefined>();

  constructor(
    private readonly scope: Scope,
    private readonly options: EvaluationOptions,
    private readonly budget = options.budget ?? new Budget(),
  ) {
    // A path may come from a parameter, so its filters get no variables, no clock, and no filters of their own.
    const predicate = (source: string): Predicate => {
      if (scope === NO_VARIABLES) throw new LanguageError('a filter cannot hold another path');
      return new Evaluator(NO_VARIABLES, { budget }).predicate(parsePredicate(source), undefined);
    };
    this.context = { nowMs: options.nowMs, random: options.random, budget, predicate };
  }

  value(node: Expression, locals?: Locals): Value {
    this.budget.spend(1);
    switch (node.kind) {
      case 'literal':
        return node.value;
      case 'local':
        return localValue(node.name, locals);
      case 'variable':
        return this.variable(node, locals, false);
      case 'chain':
        return this.follow(this.value(node.base, locals), node.links, locals);
      case 'list':
        return bounded(this.values(node.elements, locals));
      case 'map':
        return bounded(new Map(node.entries.map((entry) => this.entry(entry, locals))));
      case 'unary':
        return applyUnary(node.operator, this.value(node.operand, locals));
      case 'binary':
        return this.binary(node, locals);
      case 'conditional':
        return this.conditional(node, locals);
      case 'let':
        return this.value(node.body, { name: node.name, value: this.value(node.value, locals), outer: locals });
      case 'call':
        return this.call(node, locals);
    }
  }

  private values(nodes: readonly Expression[], locals: Locals | undefined): Value[] {
    return nodes.map((node) => this.value(node, locals));
  }

  private entry([key, value]: readonly [Expression, Expression], locals: Locals | undefined): [string, Value] {
    return [display(this.value(key, locals)), this.value(value, locals)];
  }

  private conditional({ test, yes, no }: Of<'conditional'>, locals: Locals | undefined): Value {
    return this.value(bool(this.value(test, locals)) ? yes : no, locals);
  }

  private binary({ operator, left, right }: Of<'binary'>, locals: Locals | undefined): Value {
    if (operator === '??') return this.guarded(left, locals) ?? this.value(right, locals);
    const first = this.value(left, locals);
    if (operator === '&&') return bool(first) && bool(this.value(right, locals));
    if (operator === '||') return bool(first) || bool(this.value(right, locals));
    return applyBinary(operator, first, this.value(right, locals), this.budget);
  }

  /** The left side of `??`, where a variable may be missing. */
  private guarded(node: Expression, locals: Locals | undefined): Value {
    if (node.kind === 'variable') return this.variable(node, locals, true);
    if (node.kind !== 'binary' || node.operator !== '??') return this.value(node, locals);
    return this.guarded(node.left, locals) ?? this.guarded(node.right, locals);
  }

  /** Gathers the whole dotted name before asking the scope, so that no map is built on the way to one value. */
  private variable({ root, links }: Of<'variable'>, locals: Locals | undefined, guarded: boolean): Value {
    const keys = root === '$env' ? [] : [root];
    let taken = 0;
    for (const link of links) {
      const key = link.kind === 'member' ? this.value(link.key, locals) : null;
      if (typeof key !== 'string') break;
      keys.push(key);
      taken += 1;
    }
    const found = this.read(keys);
    if (found !== undefined) return this.follow(found, links.slice(taken), locals);
    if (!this.options.lenient) {
      if (guarded || links.slice(0, taken + 1).some((link) => link.optional)) return null;
      // As in any map, a missing last key reads as nil.
      if (taken > 0 && taken === links.length && hasVariable(this.scope, keys.slice(0, -1))) return null;
    }
    throw new LanguageError(`unknown variable ${quoted(keys.join('.') || root)}`);
  }

  private read(keys: readonly string[]): Value | undefined {
    const name = keys.join('.');
    this.budget.spend(sizeOf(name));
    if (!this.variables.has(name)) this.variables.set(name, readVariable(this.scope, keys));
    return this.variables.get(name);
  }

  private follow(base: Value, links: readonly Link[], locals: Locals | undefined): Value {
    let current = base;
    for (const link of links) {
      if (current === null && link.optional) return null;
      if (link.kind === 'member') current = member(current, this.value(link.key, locals));
      else if (link.kind === 'method') {
        current = this.apply(link.name, methodNamed(current, link.name), this.values(link.args, locals));
      } else {
        const [from = null, to = null] = [link.from, link.to].map((end) => end && this.value(end, locals));
        this.budget.spend(sizeOf(current));
        current = slice(current, from, to);
      }
    }
    return current;
  }

  private call({ name, args }: Of<'call'>, locals: Locals | undefined): Value {
    const withPredicate = PREDICATE_FUNCTIONS.get(name);
    if (!withPredicate) return this.apply(name, functionNamed(name), this.values(args, locals));
    const [subject, body, ...others] = args;
    const values = this.values(subject ? [subject, ...others] : [], locals);
    return this.apply(name, withPredicate(body && this.predicate(body, locals)), values);
  }

  private predicate(body: Expression, locals: Locals | undefined): Predicate {
    return (element, index, accumulator) => {
      const outer = accumulator === undefined ? locals : { name: '#acc', value: accumulator, outer: locals };
      return this.value(body, { name: '#', value: element, outer: { name: '#index', value: BigInt(index), outer } });
    };
  }

  private apply(name: string, builtin: Builtin, args: readonly Value[]): Value {
    const metered = !CONSTANT_TIME.has(name);
    if (metered) for (const arg of args) this.budget.spend(sizeOf(arg));
    const result = explained(
      () => `${name}()`,
      () => bounded(builtin(args, this.context)),
    );
    if (metered) this.budget.spend(sizeOf(result));
    return result;
  }
}

function localValue(name: string, locals: Locals | undefined): Value {
  let frame = locals;
  while (frame && frame.name !== name) frame = frame.outer;
  return frame?.value ?? null;
}

export function evaluateTree(tree: Expression, scope: Scope, options: EvaluationOptions): Value {
  return new Evaluator(scope, options).value(tree);
}
