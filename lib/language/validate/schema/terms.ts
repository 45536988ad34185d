import type { Fields, Shape } from '../shape';

export const text: Shape = { kind: 'text' };
export const int: Shape = { kind: 'int' };
export const bool: Shape = { kind: 'bool' };
export const intOrText: Shape = { kind: 'intOrText' };
export const anything: Shape = { kind: 'any' };
/** An object that is passed on to Kubernetes, which checks it. */
export const opaque: Shape = mapOf(anything);
export const texts: Shape = listOf(text);
export const textMap: Shape = mapOf(text);

export function listOf(of: Shape): Shape {
  return { kind: 'list', of };
}

export function mapOf(of: Shape): Shape {
  return { kind: 'map', of };
}

export function object(fields: Fields): Shape {
  return { kind: 'object', fields: () => fields };
}

export function either(...forms: readonly [Shape, ...Shape[]]): Shape {
  return { kind: 'either', forms };
}

/** Fields of one shape, named between spaces. */
export function all(shape: Shape, names: string): Fields {
  return Object.fromEntries(names.split(' ').map((name) => [name, shape]));
}

export function oneOf(...choices: readonly string[]): Shape {
  return { kind: 'text', choices };
}

export function required(shape: Shape): Shape {
  return { ...shape, required: true };
}

export function unsupported(what: string, shape = opaque): Shape {
  return { ...shape, unsupported: what };
}

export function podOnly(shape: Shape): Shape {
  return {
    ...shape,
    ignored: { where: 'local', reason: 'this has no effect in local mode, where steps are not pods' },
  };
}

export function ignored(reason: string, shape: Shape): Shape {
  return { ...shape, ignored: { where: 'everywhere', reason } };
}
