import type { Json } from '../model/json';

/** The variables that a tag or an expression can read. Values are worked out only when asked for. */
export interface Scope {
  /**
   * By full dotted name, such as `steps.a.outputs.result`. `undefined`: there is no such variable. `null`: it is
   * declared, but its producer was skipped and gave no default.
   */
  value(name: string): Json | undefined;
  /** The full names of the variables that start with `prefix` and a dot, for expressions that take a whole map. */
  names(prefix: string): readonly string[];
}

export function scopeOf(values: Readonly<Record<string, Json | undefined>>): Scope {
  return {
    value: (name) => (Object.hasOwn(values, name) ? values[name] : undefined),
    names: (prefix) =>
      Object.keys(values).filter((name) => name.startsWith(`${prefix}.`) && values[name] !== undefined),
  };
}

/** The first scope that knows a name wins. */
export function layered(...scopes: readonly Scope[]): Scope {
  return {
    value(name) {
      for (const scope of scopes) {
        const value = scope.value(name);
        if (value !== undefined) return value;
      }
      return undefined;
    },
    names: (prefix) => [...new Set(scopes.flatMap((scope) => scope.names(prefix)))],
  };
}
