import * as z from 'zod';
import { attemptOf } from '@/controller/engine/attempt';
import type { LogRef } from '@/controller/ports/logs';
import { HeadwayError } from '@/lib/model/errors';
import { hasLog, hasPod, type RunNode, TOP } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { templateOf } from '@/lib/model/templates';
import type { LineSource, LogAddress } from '@/lib/views/logs';
import { authorise } from '../authorise';
import type { Context } from '../context';
import { actionAsRun } from '../flyte/logs';
import { findNode, getVisibleRun, NODE_SCHEMA, RUN_KEY_SCHEMA } from '../visible-run';

const MAIN = 'main';

export const ADDRESS_SCHEMA = RUN_KEY_SCHEMA.extend({
  ...NODE_SCHEMA.partial().shape,
  container: z.string().optional(),
  kind: z.literal('TaskAction').optional(),
});

export interface StepLog {
  readonly node: RunNode;
  readonly ref: LogRef;
}

export interface LogTarget {
  readonly run: Run;
  /** Unset for the whole run. */
  readonly node?: RunNode;
}

/** What an address names, if the caller may read its logs. */
export async function logTargetOf(context: Context, address: LogAddress): Promise<LogTarget> {
  const { namespace, nodeId, epoch } = address;
  const run = await (address.kind ? actionAsRun : getVisibleRun)(context, address);
  await authorise(context, { verb: 'get', resource: 'pods/log', namespace });
  return { run, node: nodeId ? await findNode(context, run, { nodeId, epoch }) : undefined };
}

/** The steps that have a log, the earliest first, with those that a retry took out of the run. */
export async function stepsOf({ allRuns }: Context, { run, node }: LogTarget): Promise<RunNode[]> {
  if (node && hasPod(node)) return [node];
  const retired = run.status.epoch > 0 ? await allRuns.retiredNodes(run.metadata) : [];
  const isInside = ({ name }: RunNode): boolean =>
    !node || (name.startsWith(node.name) && /^[.([]/.test(name.slice(node.name.length)));
  return [...retired.filter(isInside), ...run.nodes.descendants(node?.id ?? TOP)]
    .filter(hasLog)
    .sort((a, b) => a.startedMs - b.startedMs);
}

/** A log for each container that its template declares. */
export function declaredLogs(run: Run, node: RunNode): StepLog[] {
  const { initContainers = [], sidecars = [], containerSet } = templateOf(run, run.nodes, node)?.template ?? {};
  const containers = [...initContainers, ...(containerSet?.containers ?? [{ name: MAIN }]), ...sidecars];
  return containers.flatMap(({ name }) => (name && !name.includes('{{') ? logOf(run, node, name) : []));
}

/** The logs of one of the target's steps: the one that was asked for, or among several steps all that it has. */
export async function logsOf(
  { logs }: Context,
  { run, node }: LogTarget,
  step: RunNode,
  container?: string,
): Promise<StepLog[]> {
  if (step === node || container) return [logOf(run, step, container)];
  return (await logs.containers(attemptOf(run, step))).map((name) => logOf(run, step, name));
}

export function lineSource({ node, ref }: StepLog): LineSource {
  return { nodeId: node.id, epoch: node.epoch, container: ref.container };
}

/** Without a container's name: `main`, or the first member of a container set that has none such. */
function logOf(run: Run, node: RunNode, container?: string): StepLog {
  const members = run.nodes.children(node.id).map(({ name }) => name.slice(node.name.length + 1));
  const defaultContainer = members.includes(MAIN) ? MAIN : (members[0] ?? MAIN);
  return { node, ref: { attempt: attemptOf(run, node), container: container ?? defaultContainer } };
}

export function oneLogOf({ run, node }: LogTarget, container?: string): StepLog {
  if (!node || !hasPod(node)) throw new HeadwayError('Invalid', 'nodeId: expected a step that runs a container');
  return logOf(run, node, container);
}
