import type { Value } from './value';

/** One step after a value: `.key`, `[key]`, `.key(args)` or `[from:to]`. */
export type Link =
  | { kind: 'member'; key: Expression; optional: boolean }
  | { kind: 'method'; name: string; args: readonly Expression[]; optional: boolean }
  | { kind: 'slice'; from: Expression | undefined; to: Expression | undefined; optional: boolean };

export type Expression =
  | { kind: 'literal'; value: Value }
  /** A name that `let` bound, or one of a predicate's `#`, `#index` and `#acc`. */
  | { kind: 'local'; name: string }
  /** A variable of the scope, with the keys that follow its root. */
  | { kind: 'variable'; root: string; links: readonly Link[] }
  | { kind: 'chain'; base: Expression; links: readonly Link[] }
  | { kind: 'list'; elements: readonly Expression[] }
  | { kind: 'map'; entries: readonly (readonly [Expression, Expression])[] }
  | { kind: 'unary'; operator: string; operand: Expression }
  | { kind: 'binary'; operator: string; left: Expression; right: Expression }
  | { kind: 'conditional'; test: Expression; yes: Expression; no: Expression }
  | { kind: 'let'; name: string; value: Expression; body: Expression }
  | { kind: 'call'; name: string; args: readonly Expression[] };

function linkOperands(link: Link): readonly Expression[] {
  if (link.kind === 'member') return [link.key];
  return link.kind === 'method' ? link.args : [link.from, link.to].filter((end) => end !== undefined);
}

function operandsOf(node: Expression): readonly Expression[] {
  switch (node.kind) {
    case 'literal':
    case 'local':
      return [];
    case 'variable':
      return node.links.flatMap(linkOperands);
    case 'chain':
      return [node.base, ...node.links.flatMap(linkOperands)];
    case 'list':
      return node.elements;
    case 'map':
      return node.entries.flat();
    case 'unary':
      return [node.operand];
    case 'binary':
      return [node.left, node.right];
    case 'conditional':
      return [node.test, node.yes, node.no];
    case 'let':
      return [node.value, node.body];
    case 'call':
      return node.args;
  }
}

/** Every node once, in the order of the source. The parser shares nodes, as in `a < b < c`. */
export function nodesOf(root: Expression): Expression[] {
  const seen = new Set<Expression>();
  const visit = (node: Expression): void => {
    if (seen.has(node)) return;
    seen.add(node);
    for (const operand of operandsOf(node)) visit(operand);
  };
  visit(root);
  return [...seen];
}

/** As much of a variable's dotted name as is known without evaluating anything. */
export function staticPath(root: string, links: readonly Link[]): string {
  const keys = [root];
  for (const link of links) {
    if (link.kind !== 'member' || link.key.kind !== 'literal' || typeof link.key.value !== 'string') break;
    keys.push(link.key.value);
  }
  return keys.join('.');
}
