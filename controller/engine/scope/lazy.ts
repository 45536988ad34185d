import type { Scope } from '@/lib/language/scope';
import { scopeOf } from '@/lib/language/scope';
import type { Artifact } from '@/lib/model/artifact';
import type { Json } from '@/lib/model/json';
import { type Arguments, parameterText } from '@/lib/model/template';

export type Values = Record<string, Json | undefined>;

/** Variables whose values are worked out only when read. */
export function lazyScope(getters: Readonly<Record<string, () => Json | undefined>>): Scope {
  return {
    value: (name) => (Object.hasOwn(getters, name) ? getters[name]?.() : undefined),
    names: (prefix) => Object.keys(getters).filter((name) => name.startsWith(`${prefix}.`)),
  };
}

/** A scope that is made only when a variable under `root` is read. */
export function scopeUnder(root: string, make: () => Scope): Scope {
  let made: Scope | undefined;
  const reaches = (name: string): boolean => name === root || name.startsWith(`${root}.`);
  return {
    value: (name) => (reaches(name) ? (made ??= make()).value(name) : undefined),
    names: (prefix) => (reaches(prefix) || root.startsWith(`${prefix}.`) ? (made ??= make()).names(prefix) : []),
  };
}

function artifactValue(artifact: Artifact): Json {
  return artifact as unknown as Json;
}

/** `<prefix>.parameters.<name>` and `<prefix>.artifacts.<name>`. */
export function argumentScope(prefix: string, { parameters = [], artifacts = [] }: Arguments = {}): Scope {
  const values: Values = {};
  for (const { name, value } of parameters) {
    if (value !== undefined) values[`${prefix}.parameters.${name}`] = parameterText(value);
  }
  for (const artifact of artifacts) values[`${prefix}.artifacts.${artifact.name}`] = artifactValue(artifact);
  return scopeOf(values);
}
