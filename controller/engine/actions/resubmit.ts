import type { NewRun } from '@/controller/ports/store';
import { FRESH } from '@/lib/base/spread';
import { atOnce, collect, type Work } from '@/lib/base/work';
import { repositoryRefInUse } from '@/lib/model/artifact-repository-ref';
import { HeadwayError } from '@/lib/model/errors';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { freeNodeId } from '@/lib/model/names';
import { isStep, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { isFailure } from '@/lib/model/phases';
import { NEW_STATUS, type Run, specOf } from '@/lib/model/run';
import { refOfScope } from '@/lib/model/templates';
import { NodeTree } from '@/lib/model/tree';
import { withParameters } from './parameters';
import { retrying } from './retry';
import type { RetryOptions } from './retry-plan';

export interface ResubmitOptions extends Pick<RetryOptions, 'leavesDaemons'> {
  readonly name: string;
  /** `name=value`. */
  readonly parameters?: readonly string[];
  /** Keep the results that a retry would keep. */
  readonly memoized?: boolean;
}

/** They describe the old run, not the work. */
const OF_THE_OLD_RUN: readonly string[] = [
  LABEL.phase,
  LABEL.completed,
  LABEL.archivingStatus,
  LABEL.actor,
  LABEL.action,
  LABEL.creator,
];

export function resubmitPrefix({ metadata }: Run): string {
  return metadata.generateName ?? `${metadata.name}-`;
}

function carriedOver(map: StringMap = {}): StringMap {
  const isOld = (key: string): boolean => OF_THE_OLD_RUN.some((old) => key === old || key.startsWith(`${old}-`));
  return Object.fromEntries(Object.entries(map).filter(([key]) => !isOld(key) && key !== ANNOTATION.podNameFormat));
}

function* renamedNodes({ metadata, nodes }: Run, workflowName: string): Work<NodeTree> {
  const rename = (name: string): string => workflowName + name.slice(metadata.name.length);
  const names = new Map<NodeId, string>();
  const ids = new Map<NodeId, NodeId>([[TOP, TOP]]);
  const kept = yield* collect(nodes.descendants(TOP), (node) => {
    const id = freeNodeId(workflowName, rename(node.name), (each) => names.get(each));
    names.set(id, rename(node.name));
    ids.set(node.id, id);
    return node;
  });
  const moved = (each: readonly NodeId[] | undefined): NodeId[] | undefined => each?.flatMap((id) => ids.get(id) ?? []);
  const copy = (node: RunNode): RunNode => ({
    ...FRESH,
    ...node,
    id: ids.get(node.id) ?? node.id,
    name: rename(node.name),
    displayName: node.boundaryId ? node.displayName : rename(node.name),
    parentId: ids.get(node.parentId) ?? TOP,
    boundaryId: node.boundaryId && ids.get(node.boundaryId),
    hook: node.hook && { ...node.hook, of: ids.get(node.hook.of) ?? node.hook.of },
    after: moved(node.after),
    targets: moved(node.targets),
    templateScope: refOfScope(node.templateScope ?? '') ? node.templateScope : `local/${workflowName}`,
    epoch: 0,
    step: undefined,
    reusedFrom: isStep(node) && node.phase === 'Succeeded' ? (node.reusedFrom ?? node.id) : undefined,
  });
  return yield* NodeTree.empty.applying(yield* collect(kept, copy));
}

/** A new run of the same spec. */
export function resubmit(run: Run, options: ResubmitOptions, nowMs: number): NewRun {
  return atOnce(resubmitting(run, options, nowMs));
}

export function* resubmitting(
  run: Run,
  { name, parameters, memoized, leavesDaemons }: ResubmitOptions,
  nowMs: number,
): Work<NewRun> {
  const { namespace, labels, annotations, ownerReferences } = run.metadata;
  const { shutdown, ...spec } = withParameters(run.spec, parameters, specOf(run));
  const metadata = {
    name,
    generateName: resubmitPrefix(run),
    namespace,
    labels: { ...carriedOver(labels), [LABEL.resubmittedFrom]: run.metadata.name },
    annotations: carriedOver(annotations),
    ownerReferences,
  };
  if (!memoized) return { metadata, spec };
  if (!isFailure(run.status.phase))
    throw new HeadwayError('Invalid', 'workflow must be Failed/Error to resubmit in memoized mode');
  const { after } = yield* retrying(run, { parameters, leavesDaemons }, nowMs);
  // Kept results belong to the templates that made them, so those come along too.
  const frozen = { templates: run.frozen.templates };
  return {
    metadata,
    spec,
    frozen,
    status: { ...NEW_STATUS, outputs: run.status.outputs, other: repositoryRefInUse(after) },
    nodes: yield* renamedNodes(after, name),
  };
}
