import type { NodeId } from '../model/node';
import { isFailure } from '../model/phases';
import type { PlannedStep, RetryPreview } from '../model/retry';
import { ancestorsOf, type Item } from './item';
import type { Outline } from './outline';

export const PLAN_TITLES: Readonly<Record<PlannedStep['action'], string>> = {
  fail: 'Cannot start',
  skip: 'Skipped',
  rerun: 'Runs now',
  follow: 'Runs afterwards',
  drop: 'Left out',
  keep: 'Kept',
};

/** What a retry would do with a node, or with something inside it. */
export type RetryMarks = ReadonlyMap<NodeId, 'rerun' | 'follow'>;

/** Steps that a failure kept from starting. They have no node for the plan to name, and follow too. */
export function unreachedItems(outline: Outline): Item[] {
  // There is nothing to find in a loop whose items have all started and are single steps, however many they are.
  const isFullLoop = ({ id, kind, size, template }: Item): boolean =>
    kind === 'loop' &&
    size === outline.run.nodes.tally(id).children.all &&
    template !== undefined &&
    !(template.steps ?? template.dag ?? template.containerSet);
  const inside = (item: Item): Item[] =>
    item.node && isFailure(item.node.phase) && !isFullLoop(item) && !item.template?.dag?.target
      ? outline.contents(item).flatMap((child) => (child.node ? inside(child) : [child]))
      : [];
  return outline.top().flatMap((item) => (item.node ? inside(item) : [item]));
}

export function retryMarks(outline: Outline, { rerun, follow }: Pick<RetryPreview, 'rerun' | 'follow'>): RetryMarks {
  const { nodes } = outline.run;
  const withAncestors = (ids: readonly NodeId[]): NodeId[] =>
    nodes.pick(ids).flatMap((node) => [node, ...nodes.ancestors(node)].map(({ id }) => id));
  const unreached = unreachedItems(outline).flatMap((item) => [...ancestorsOf(item), ...outline.all([item])]);
  return new Map([
    ...[...withAncestors(follow), ...unreached.map(({ id }) => id)].map((id) => [id, 'follow'] as const),
    ...withAncestors(rerun).map((id) => [id, 'rerun'] as const),
  ]);
}
