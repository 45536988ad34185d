// What went wrong in a play by the manifest's own doing, and not because a step was made to fail.
import { isLeaf, type RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { plainMessage } from '@/lib/views/messages';
import type { Played } from '../play/player';

export interface Defect {
  readonly node: RunNode;
  readonly kind: 'cannot-run' | 'missing-value';
  readonly reason: string;
}

export function hookAround({ nodes }: Run, node: RunNode): RunNode | undefined {
  return [node, ...nodes.ancestors(node)].find(({ role }) => role === 'hook');
}

/** No script makes a step end in Error, so the innermost node that does is one that the engine could not evaluate. */
export function defectsOf({ run: { nodes } }: Played): Defect[] {
  return [...nodes.all()].flatMap((node): Defect[] => {
    const isInnermost = (): boolean => isLeaf(node) || nodes.children(node.id).every(({ phase }) => phase !== 'Error');
    if (node.phase === 'Error' && node.type !== 'Container' && !node.interrupted && isInnermost())
      return [{ node, kind: 'cannot-run', reason: plainMessage(node.message ?? '') }];
    const [reason] = node.type === 'Retry' ? [] : (node.unfilled ?? []);
    return reason ? [{ node, kind: 'missing-value', reason }] : [];
  });
}

/** The same for a step in every play, for all its attempts, and for all items of a loop. */
export function declaredName({ nodes }: Run, node: RunNode): string {
  const chain = [node, ...nodes.ancestors(node)].flatMap(({ role, type, call, hook, templateName, templateRef }) => {
    if (role === 'attempt' || type === 'StepGroup' || type === 'TaskGroup') return [];
    const watched = hook && `${nodes.get(hook.of)?.call ?? ''}.${hook.name}`;
    return `${watched ?? call ?? ''}:${templateRef?.template ?? templateName ?? ''}`;
  });
  // A recursion comes to the same steps again.
  return [...new Set(chain.reverse())].join('/');
}

/** Of a declared name: the step itself, wherever its template is called from. */
export function lastPart(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1);
}

/** Whether the step, or one inside it, is among these. */
export function isAmong(name: string, names: Iterable<string>): boolean {
  return [...names].some((each) => each.split('/').includes(lastPart(name)));
}
