// Fills in from the templates what Argo's nodes omit. The spec may be malformed, or no longer match the nodes.
import { isRecord } from '../json';
import type { NodeId, RunNode } from '../node';
import { type RunHead, specOf } from '../run';
import type { Call, Template } from '../template';
import { scopeOfRef } from '../templates';
import type { PositionedNode } from './places';

/** A step, a task or a member of a container set. */
type Declaration = Partial<Call>;

export type Declared = Pick<RunNode, 'index' | 'after' | 'declared' | 'daemon'>;

export class Declarations {
  private readonly nodes = new Map<NodeId, PositionedNode>();
  private readonly children = new Map<NodeId, PositionedNode[]>();
  private readonly idsByName = new Map<string, NodeId>();
  private readonly templates = new Map<NodeId, Template | undefined>();
  private readonly members = new Map<NodeId, Map<string | undefined, { member: Declaration; index: number }>>();

  /** `placed` has parents first. */
  constructor(
    private readonly head: RunHead,
    placed: readonly PositionedNode[],
  ) {
    for (const node of placed) {
      const { id, name } = node.wire;
      this.nodes.set(id, node);
      this.idsByName.set(name, id);
      this.children.set(id, []);
      if (node.role === 'child') this.children.get(node.parentId)?.push(node);
      this.templates.set(id, this.findTemplate(node));
      const members = this.membersOf(node).map((member, index) => [member.name, { member, index }] as const);
      if (members.length > 0) this.members.set(id, new Map(members));
    }
  }

  templateOf(id: NodeId): Template | undefined {
    return this.templates.get(id);
  }

  of(node: PositionedNode): Declared {
    const isGrouping = node.wire.type === 'TaskGroup' || node.wire.type === 'StepGroup';
    return {
      index: this.indexOf(node),
      after: this.dependenciesOf(node),
      declared: this.countDeclared(node),
      daemon: (!isGrouping && this.templateOf(node.wire.id)?.daemon === true) || undefined,
    };
  }

  private indexOf(node: PositionedNode): number {
    const watched = node.hook && this.nodes.get(node.hook.of);
    if (watched && watched.wire.name.length < node.wire.name.length) return this.indexOf(watched);
    return node.index ?? this.declarationOf(node)?.index ?? 0;
  }

  private declarationOf({ parentId, call }: PositionedNode): { member: Declaration; index: number } | undefined {
    return call === undefined ? undefined : this.members.get(parentId)?.get(call);
  }

  private findTemplate(node: PositionedNode): Template | undefined {
    const { templateName, templateRef, templateScope = '' } = node.wire;
    const stored = this.head.frozen.templates ?? {};
    if (templateRef) return stored[`${scopeOfRef(templateRef)}/${templateRef.template}`];
    if (templateName) {
      const own = records<Template>(specOf(this.head).templates).find(({ name }) => name === templateName);
      return stored[`${templateScope}/${templateName}`] ?? own;
    }
    // An inline template: attempts and items have that of the node around them.
    const inline = this.declarationOf(node)?.member.inline;
    if (node.index !== undefined && node.wire.type !== 'StepGroup') return this.templateOf(node.parentId);
    return isRecord(inline) ? inline : undefined;
  }

  private membersOf({ wire, parentId, index = 0 }: PositionedNode): Declaration[] {
    if (wire.type === 'StepGroup') return records(this.templateOf(parentId)?.steps?.[index]);
    if (wire.type === 'DAG') return records(this.templateOf(wire.id)?.dag?.tasks);
    return wire.type === 'Pod' ? records(this.templateOf(wire.id)?.containerSet?.containers) : [];
  }

  private dependenciesOf(node: PositionedNode): NodeId[] | undefined {
    const parent = this.nodes.get(node.parentId)?.wire;
    const member = this.declarationOf(node)?.member;
    if (!parent || !member) return undefined;
    const expression = typeof member.depends === 'string' ? member.depends.replace(/\.\w+/g, '') : '';
    const names = [...(expression.match(/[\w-]+/g) ?? []), ...[member.dependencies ?? []].flat()];
    const ids = [...new Set(names)].flatMap((name) => this.idsByName.get(`${parent.name}.${name}`) ?? []);
    return ids.length > 0 ? ids : undefined;
  }

  private countDeclared(node: PositionedNode): number | undefined {
    const { id, type } = node.wire;
    const children = this.children.get(id) ?? [];
    if (type === 'DAG') return Math.max(this.members.get(id)?.size ?? 0, children.length);
    if (type === 'TaskGroup') return Math.max(countItems(this.declarationOf(node)?.member), children.length);
    if (type !== 'Steps') return undefined;
    const started = children.flatMap((group) => this.children.get(group.wire.id) ?? []);
    return Math.max([this.templateOf(id)?.steps ?? []].flat(2).length, started.length);
  }
}

/** Zero if the count depends on other steps' outputs. */
function countItems(call: Declaration | undefined): number {
  if (Array.isArray(call?.withItems)) return call.withItems.length;
  const { count, start = 0, end } = call?.withSequence ?? {};
  const length = count === undefined ? Math.abs(Number(end) - Number(start)) + 1 : Number(count);
  return Number.isSafeInteger(length) ? length : 0;
}

function records<T extends object>(list: readonly T[] | undefined): T[] {
  return Array.isArray(list) ? list.filter((each): boolean => isRecord(each)) : [];
}
