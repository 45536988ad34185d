// What must hold of the stored runs at every moment. Each check gives the ways in which it does not.

import type { decide } from '@/controller/engine/decide';
import { OUR_BUG } from '@/controller/engine/fault';
import type { Change, Decision } from '@/controller/engine/types';
import { wasSkippedByHand } from '@/lib/model/intervention';
import { sameData } from '@/lib/model/json';
import { isBoundary, isSettled, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { type Run, specOf } from '@/lib/model/run';
import { callOf, templateOf } from '@/lib/model/templates';
import { NodeTree } from '@/lib/model/tree';
import { type LockRef, lockKey } from '@/lib/model/waits';
import type { Breach, Rule } from './rules';

function* unless(holds: unknown, rule: Rule, detail: string): Generator<Breach> {
  if (!holds) yield { rule, detail };
}

function* doneOrWaiting({ status, nodes }: Run): Generator<Breach> {
  yield* unless(!status.message?.includes(OUR_BUG), 'no-engine-error', `${status.message}`);
  yield* unless(!status.message?.startsWith('invalid spec'), 'valid-manifests', `${status.message}`);
  yield* unless(
    hasEnded(status.phase) || status.waits?.length || status.phase === 'Pending',
    'done-or-waiting',
    'the run has no wait',
  );
  for (const { name, phase, waits, message } of nodes.all()) {
    yield* unless(!message?.includes(OUR_BUG), 'no-engine-error', `${name}: ${message}`);
    if (hasEnded(phase)) continue;
    yield* unless(waits?.length, 'done-or-waiting', `${name} is open and has no wait`);
    yield* unless(!hasEnded(status.phase), 'ended-means-ended', `${name} is ${phase} in a run that has ended`);
  }
}

function* resultsStand(before: Run, after: Run): Generator<Breach> {
  if (after.status.epoch > before.status.epoch || after.nodes.size === 0) return;
  const { phase } = before.status;
  yield* unless(!hasEnded(phase) || after.status.phase === phase, 'results-stand', `the run was ${phase}`);
  for (const node of before.nodes.all()) {
    const next = after.nodes.get(node.id);
    const stands = next?.phase === node.phase && sameData(next.outputs, node.outputs);
    // What a retry reopened may come back as something else, without the results that were kept in it.
    const wasProvisional = !next && [...before.nodes.ancestors(node)].some(({ reopened }) => reopened);
    // A skip takes back a failure, and the failures of the templates around it.
    const wasSkipped =
      isFailure(node.phase) &&
      [next, ...after.nodes.descendants(node.id)].some((each) => each && wasSkippedByHand(each));
    yield* unless(
      !hasEnded(node.phase) || stands || wasProvisional || wasSkipped,
      'results-stand',
      `${node.name} was ${node.phase}, and is ${next?.phase}`,
    );
  }
}

/** Read from the manifest, and not from what the engine noted. */
function predecessors(run: Run, node: RunNode): (RunNode | undefined)[] {
  const parent = run.nodes.get(node.parentId);
  if (parent?.type === 'Steps' && node.index > 0) return [run.nodes.named(`${parent.name}[${node.index - 1}]`)];
  const call = parent?.type === 'DAG' && node.role === 'child' ? callOf(run, run.nodes, node) : undefined;
  const names = call?.dependencies ?? call?.depends?.match(/(?<![.\w])\w+/g) ?? [];
  return names.map((name) => run.nodes.named(`${parent?.name}.${name}`));
}

function* startsInOrder(before: Run, after: Run): Generator<Breach> {
  for (const node of after.nodes.all()) {
    if (before.nodes.get(node.id)) continue;
    const isReady = predecessors(after, node).every((each) => each && (isSettled(each) || each.daemon));
    yield* unless(isReady, 'dependencies-first', `${node.name} started too early`);
    const isForbidden =
      node.step && (before.spec.shutdown === 'Terminate' || (before.spec.suspend && !after.status.halt));
    yield* unless(!isForbidden, 'nothing-starts-when-held', `${node.name} started in a terminated or suspended run`);
  }
}

function* limitsHold(run: Run): Generator<Breach> {
  const all = [...run.nodes.all()];
  const active = all.filter((node) => node.step && !isSettled(node)).length;
  yield* unless(active <= (specOf(run).parallelism ?? active), 'parallelism', `${active} steps are active`);
  for (const node of all) {
    const template = templateOf(run, run.nodes, node)?.template;
    // A memoized resubmit has nodes before it has read the template that it refers to.
    const attempts = node.type === 'Retry' && template ? run.nodes.children(node.id).length : 0;
    yield* unless(
      attempts <= Number(template?.retryStrategy?.limit ?? 0) + 1,
      'retry-limit',
      `${node.name} has ${attempts} attempts`,
    );
    if (!isBoundary(node) || !template?.parallelism) continue;
    const isBusy = (each: RunNode): boolean =>
      !isSettled(each) && !each.reopened && !each.served && !each.type.endsWith('Group');
    const busy = all.filter((each) => each.boundaryId === node.id && each.role === 'child' && isBusy(each)).length;
    yield* unless(busy <= template.parallelism, 'parallelism', `${node.name} has ${busy} calls active`);
  }
}

function* talliesAddUp({ nodes }: Run): Generator<Breach> {
  const fresh = NodeTree.of(nodes.all());
  const figures = (tree: NodeTree, id: string): object => {
    const { childIds, liveIds, ...counts } = tree.tally(id);
    return { ...counts, children: [counts.children, childIds.size, liveIds.size] };
  };
  for (const id of [TOP, ...nodes.group('open')]) {
    yield* unless(
      sameData(figures(nodes, id), figures(fresh, id)),
      'tallies-add-up',
      `the tally of '${id}' has drifted`,
    );
  }
}

export function* breachesOfWrite(before: Run | undefined, after: Run): Generator<Breach> {
  yield* doneOrWaiting(after);
  yield* limitsHold(after);
  if (hasEnded(after.status.phase)) yield* talliesAddUp(after);
  if (!before) return;
  yield* resultsStand(before, after);
  yield* startsInOrder(before, after);
}

export function* breachesOfLocks(runs: Iterable<Run>, limitOf: (lock: LockRef) => number): Generator<Breach> {
  const holders = new Map<string, number>();
  for (const { status, nodes } of runs) {
    for (const { claim } of [status, ...nodes.pick(nodes.group('claiming'))]) {
      for (const lock of claim?.held ? claim.locks : []) {
        const count = (holders.get(lockKey(lock)) ?? 0) + 1;
        holders.set(lockKey(lock), count);
        yield* unless(count <= limitOf(lock), 'lock-limit', `${lockKey(lock)} has ${count} holders`);
      }
    }
  }
}

/** Facts come first: whatever else is wrong with a run, a step whose end was reported has ended. */
export function* breachesOfFacts(
  changes: readonly Change[],
  { patch: { before, after } }: Decision,
): Generator<Breach> {
  for (const change of changes) {
    if (change.kind !== 'report' || !hasEnded(change.report.phase)) continue;
    const { run, nodeId, epoch } = change.report.attempt;
    const node = before.nodes.get(nodeId);
    const isCurrent = run.uid === before.metadata.uid && node?.epoch === epoch && node.step !== undefined;
    const staysOpen = after.nodes.group('open').has(nodeId) && after.nodes.get(nodeId)?.epoch === epoch;
    yield* unless(!isCurrent || !staysOpen, 'facts-first', `${node?.name} stays open`);
  }
}

function partsOf({ patch: { after } }: Decision): Map<string, object> {
  const nodes = [...after.nodes.all()].map((node) => [node.name, { ...node, cursor: undefined }] as const);
  return new Map<string, object>([...nodes, ['the status', after.status]]);
}

/** A pass over what changed must end like one over every open node of a tree rebuilt without cursors. */
export function* breachesOfPass(
  engine: typeof decide,
  given: Parameters<typeof decide>,
  cached: Decision,
): Generator<Breach> {
  const [run, changes, nowMs, context] = given;
  const nodes = NodeTree.of([...run.nodes.all()].map((node) => ({ ...node, cursor: undefined })));
  const everything: Change[] = [...changes, { kind: 'resumed' }];
  const scratch = engine({ ...run, nodes }, everything, nowMs, context);
  if (cached.missing.length + scratch.missing.length > 0) return;
  const [ours, theirs] = [partsOf(cached), partsOf(scratch)];
  for (const name of new Set([...ours.keys(), ...theirs.keys()])) {
    const [one, other] = [ours.get(name), theirs.get(name)];
    if (!sameData(one, other))
      yield {
        rule: 'cached-equals-scratch',
        detail: `${name} is ${JSON.stringify(one)}, not ${JSON.stringify(other)}`,
      };
  }
}
