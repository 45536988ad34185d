import { explained, LanguageError, quoted } from '../errors';
import { LIMITS } from '../limits';
import { type Scope, scopeOf } from '../scope';
import { keyText, member, slice } from './access';
import { Budget, bounded, type Meter, type Rate, stepsFor, textSize, WRITING } from './budget';
import { functionNamed, isFunction } from './library';
import { type Cost, costOf, METHOD_COST } from './library/costs';
import { methodNamed } from './library/methods';
import { PREDICATE_FUNCTIONS } from './library/predicates';
import { type Builtin, bool, type CallContext, type Predicate, type Sources } from './library/signature';
import { applyBinary, applyUnary } from './operators';
import { parse, parsePredicate } from './parser';
import type { Expression, Link } from './tree';
import type { Value } from './value';
import { hasVariable, readVariable } from './variables';

export interface EvaluationOptions extends Sources {
  /** The caller will leave a failed tag in place, so an unknown variable must fail, not read as nil. */
  lenient?: boolean;
  /** Shared by evaluations that must be bounded together. */
  budget?: Budget;
  /** Hears of the work, where no budget is given. */
  meter?: Meter;
}

interface Locals {
  readonly name: string;
  readonly value: Value;
  readonly outer: Locals | undefined;
}

type Of<Kind extends Expression['kind']> = Extract<Expression, { kind: Kind }>;

/** The steps of asking the scope for one variable, and for all that start with a name. */
const [LOOKUP_STEPS, LISTING_STEPS] = [20, 500];
/** Of building a list or a map, beside its elements. */
const [LIST_STEPS, MAP_STEPS] = [3, 8];
/** Of reading a variable's data as a value. */
const CONVERTING: Rate = [3, 0];
/** Of reading one character of source, which a path brings with every call. */
const PARSING_STEPS = 8;
/** Of finding the function that an unknown name is a slip for. A filter goes on after that error. */
const SUGGESTING_STEPS = 10_000;
const NO_VARIABLES = scopeOf({});

class Evaluator {
  private readonly context: CallContext;
  private readonly metered: Scope;
  private readonly variables = new Map<string, Value | undefined>();

  constructor(
    scope: Scope,
    private readonly options: EvaluationOptions,
    private readonly budget: Budget,
  ) {
    // A path may come from a parameter, so its filters get no variables, no clock, and no filters of their own.
    const predicate = (source: string): Predicate => {
      if (scope === NO_VARIABLES) throw new LanguageError('a filter cannot hold another path');
      budget.spend(source.length * PARSING_STEPS);
      return new Evaluator(NO_VARIABLES, {}, budget).predicate(parsePredicate(source), undefined);
    };
    this.context = { nowMs: options.nowMs, random: options.random, budget, predicate };
    this.metered = {
      value(name) {
        budget.spend(LOOKUP_STEPS + textSize(name.length));
        return scope.value(name);
      },
      names(prefix) {
        const names = scope.names(prefix);
        budget.spend(LISTING_STEPS + names.length * LOOKUP_STEPS);
        return names;
      },
    };
  }

  value(node: Expression, locals?: Locals): Value {
    this.budget.spend(1);
    switch (node.kind) {
      case 'literal':
        return node.value;
      case 'local':
        return this.local(node.name, locals);
      case 'variable':
        return this.variable(node, locals, false);
      case 'chain':
        return this.follow(this.value(node.base, locals), node.links, locals);
      case 'list':
        this.budget.spend(LIST_STEPS);
        return bounded(this.values(node.elements, locals));
      case 'map':
        this.budget.spend(MAP_STEPS);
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

  private local(name: string, locals: Locals | undefined): Value {
    let [frame, passed] = [locals, 0];
    for (; frame && frame.name !== name; frame = frame.outer) passed += 1;
    this.budget.spend(passed >> 3);
    return frame?.value ?? null;
  }

  private values(nodes: readonly Expression[], locals: Locals | undefined): Value[] {
    return nodes.map((node) => this.value(node, locals));
  }

  private entry([key, value]: readonly [Expression, Expression], locals: Locals | undefined): [string, Value] {
    return [keyText(this.value(key, locals), this.budget), this.value(value, locals)];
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
      if (taken > 0 && taken === links.length && hasVariable(this.metered, keys.slice(0, -1))) return null;
    }
    throw new LanguageError(`unknown variable ${quoted(keys.join('.') || root)}`);
  }

  private read(keys: readonly string[]): Value | undefined {
    const name = keys.join('.');
    this.budget.spend(2 * keys.length + textSize(name.length));
    if (this.variables.has(name)) return this.variables.get(name);
    const value = readVariable(this.metered, keys);
    this.budget.spend(stepsFor(value ?? null, CONVERTING));
    this.variables.set(name, value);
    return value;
  }

  private follow(base: Value, links: readonly Link[], locals: Locals | undefined): Value {
    let current = base;
    for (const link of links) {
      if (current === null && link.optional) return null;
      if (link.kind === 'member') current = member(current, this.value(link.key, locals), this.budget);
      else if (link.kind === 'method') {
        current = this.apply(link.name, methodNamed(current, link.name), this.values(link.args, locals), METHOD_COST);
      } else {
        const [from = null, to = null] = [link.from, link.to].map((end) => end && this.value(end, locals));
        current = slice(current, from, to, this.budget);
      }
    }
    return current;
  }

  private call({ name, args }: Of<'call'>, locals: Locals | undefined): Value {
    const withPredicate = PREDICATE_FUNCTIONS.get(name);
    if (!withPredicate) return this.apply(name, this.functionNamed(name), this.values(args, locals));
    const [subject, body, ...others] = args;
    const values = this.values(subject ? [subject, ...others] : [], locals);
    return this.apply(name, withPredicate(body && this.predicate(body, locals)), values);
  }

  private functionNamed(name: string): Builtin {
    if (!isFunction(name)) this.budget.spend(SUGGESTING_STEPS);
    return functionNamed(name);
  }

  private predicate(body: Expression, locals: Locals | undefined): Predicate {
    return (element, index, accumulator) => {
      const outer = accumulator === undefined ? locals : { name: '#acc', value: accumulator, outer: locals };
      return this.value(body, { name: '#', value: element, outer: { name: '#index', value: BigInt(index), outer } });
    };
  }

  private apply(name: string, builtin: Builtin, args: readonly Value[], cost: Cost = costOf(name)): Value {
    this.budget.spend(cost.call);
    for (const arg of args) this.budget.spend(stepsFor(arg, cost.reads));
    cost.before?.(this.budget, args);
    const result = explained(
      () => `${name}()`,
      () => bounded(builtin(args, this.context)),
    );
    this.budget.spend(stepsFor(result, cost.makes));
    return result;
  }
}

/** The value of a source, with the work of reading the one and writing out the other paid for. */
export function evaluateSource(source: string, scope: Scope, options: EvaluationOptions): Value {
  const { budget = new Budget(options.meter) } = options;
  budget.spend(Math.min(source.length, LIMITS.expressionTokens) + textSize(source.length));
  const value = new Evaluator(scope, options, budget).value(parse(source));
  if (typeof value !== 'string') budget.spend(stepsFor(value, WRITING));
  return value;
}
