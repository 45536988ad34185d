import { nodeIdOf } from '../model/names';
import type { NodeId, RunNode } from '../model/node';
import type { Run } from '../model/run';
import { type Call, type Invocation, isLoop, type Template, writtenLoopSize } from '../model/template';
import { localScope, resolveTemplate, templateOf } from '../model/templates';
import { bodyOf } from './attempts';
import type { Item } from './item';

/** Where an item stands, and what its node will be called. */
interface ItemPosition {
  readonly name: string;
  readonly label: string;
  readonly parent?: Item;
  readonly after?: readonly NodeId[];
  readonly invocation?: Invocation;
  readonly call?: Call;
  readonly hook?: string;
  readonly node?: RunNode;
}

export function itemAt(
  run: Run,
  { name, label, parent, after = [], invocation, call, hook, node }: ItemPosition,
): Item {
  const resolved =
    (node && templateOf(run, run.nodes, node)) ??
    (invocation && resolveTemplate(run, parent?.scope ?? localScope(run), invocation));
  const named =
    node?.templateName || node?.templateRef
      ? { template: node.templateName, templateRef: node.templateRef }
      : invocation;
  const loops = node ? node.type === 'TaskGroup' : call !== undefined && isLoop(call) && parent?.kind !== 'loop';
  return {
    id: node?.id ?? nodeIdOf(run.metadata.name, name),
    name: node?.name ?? name,
    label: node?.displayName ?? label,
    kind: loops ? 'loop' : holdsOthers(run, resolved?.template, node) ? 'template' : 'step',
    node,
    parent,
    after,
    call,
    hook,
    template: resolved?.template,
    templateName: named?.templateRef?.template ?? named?.template,
    scope: resolved?.scope,
    size: loops ? (node?.declared ?? (call && writtenLoopSize(call))) : undefined,
    attempts: node?.type === 'Retry' ? run.nodes.tally(node.id).children.all : undefined,
  };
}

function holdsOthers({ nodes }: Run, template: Template | undefined, node: RunNode | undefined): boolean {
  if (template) return Boolean(template.steps ?? template.dag ?? template.containerSet);
  return node !== undefined && nodes.tally(bodyOf(nodes, node).id).children.all > 0;
}

export function startedItem(run: Run, parent: Item | undefined, node: RunNode, after: readonly NodeId[] = []): Item {
  const place = { name: node.name, label: node.displayName, parent, node, hook: node.hook?.name };
  return itemAt(run, {
    ...place,
    call: node.hook ? undefined : parent?.kind === 'loop' ? parent.call : undefined,
    after: node.hook ? [node.hook.of] : after,
  });
}
