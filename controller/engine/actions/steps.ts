// Steps as people count and name them: one with a retry strategy is one step, its Retry node.
import { quoted } from '@/lib/language/errors';
import { guidance } from '@/lib/language/suggest';
import { HeadwayError } from '@/lib/model/errors';
import { isLeaf, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import type { NodeTree } from '@/lib/model/tree';
import { bodyOf, stepOf } from '@/lib/views/attempts';
import { stepPath } from '@/lib/views/names';

const CHOICES_SHOWN = 5;

export function isWholeStep(nodes: NodeTree, node: RunNode): boolean {
  const body = bodyOf(nodes, node);
  return isLeaf(body) || body.type === 'Skipped' || body.type === 'Retry';
}

/** Without those of attempts that a later one has replaced. */
export function* stepsUnder(nodes: NodeTree, parentId: NodeId): Generator<RunNode> {
  for (const child of nodes.children(parentId)) {
    if (isWholeStep(nodes, child)) yield child;
    else yield* stepsUnder(nodes, bodyOf(nodes, child).id);
  }
}

/** The step with this node id, node name, display name or path. Among namesakes it takes the only one that `suits`. */
export function findStep(nodes: NodeTree, wanted: string, suits: (step: RunNode) => boolean): RunNode {
  const steps = [...stepsUnder(nodes, TOP)];
  const exact = nodes.get(wanted) ?? nodes.named(wanted);
  const namesakes = exact
    ? [stepOf(nodes, exact)]
    : [...nodes.descendants(TOP)]
        .filter((node) => node.displayName === wanted || stepPath(nodes, node) === wanted)
        .map((node) => stepOf(nodes, node));
  const isStep = new Set(steps);
  const named = [...new Set(namesakes)].filter((node) => isStep.has(node));
  const [step, ...others] = named.some(suits) ? named.filter(suits) : named.slice(0, 1);
  if (step && others.length === 0) return step;
  const choices = (list: readonly RunNode[]): string =>
    list
      .slice(0, CHOICES_SHOWN)
      .map((each) => `${stepPath(nodes, each)} (${each.id})`)
      .join(', ');
  if (step)
    throw new HeadwayError(
      'Invalid',
      `${quoted(wanted)} names several steps; give the id of one: ${choices([step, ...others])}`,
    );
  const [group] = namesakes;
  if (group) {
    const inside = [...stepsUnder(nodes, group.id)].filter(suits);
    const hint = inside.length > 0 ? `; inside it: ${choices(inside)}` : '';
    throw new HeadwayError('Invalid', `${quoted(wanted)} is not a single step of the current attempt${hint}`);
  }
  const names = [...new Set(steps.map(({ displayName }) => displayName))];
  throw new HeadwayError('Invalid', `the run has no step ${quoted(wanted)}${guidance(wanted, names)}`);
}

export function stepRefusal({ displayName }: RunNode, text: string): HeadwayError {
  return new HeadwayError('Invalid', `${quoted(displayName)} ${text}`);
}
