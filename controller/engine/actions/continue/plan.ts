// What a replay came to, step by step, in words.

import { collect, type Work } from '@/lib/base/work';
import { isBoundary, type NodeId, type RunNode, TOP } from '@/lib/model/node';
import { hasEnded, isFailure, wasPassedOver } from '@/lib/model/phases';
import type { PlannedStep } from '@/lib/model/retry';
import type { Run } from '@/lib/model/run';
import { type Call, callsOf } from '@/lib/model/template';
import { callNamed, templateOf } from '@/lib/model/templates';
import { bodyOf } from '@/lib/views/attempts';
import { stepPath } from '@/lib/views/names';
import { planOf } from '../../nodes/dag-plan';
import { fillFor } from '../../scope';
import { templateFor } from '../../templates';
import { isWholeStep, stepsUnder } from '../steps';
import type { Choices } from './choices';
import { callNodes } from './counterparts';
import type { Replay } from './replay';
import { TEMPLATE_CHANGED } from './staleness';

const NAMES_SHOWN = 3;

function comesAfter(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ' and others' : '';
  return names.length > 0 ? `it comes after ${names.slice(0, NAMES_SHOWN).join(', ')}${more}` : 'its turn has not come';
}

/** The steps or tasks of an open node that the replay did not reach, each with the names of those that hold it back. */
function unreachedCalls(replay: Replay, boundary: RunNode): [Call, string[]][] {
  const { template } = templateFor(replay.run, boundary);
  const started = new Map(callNodes(replay.nodes, boundary.id).map((node) => [node.call, node]));
  const isDone = (name: string): boolean => hasEnded(started.get(name)?.phase ?? 'Pending');
  if (template.dag) {
    return planOf(template.dag, fillFor(replay, boundary, template.dag.target ?? ''))
      .tasks.filter(({ call }) => !started.has(call.name))
      .map(({ call, dependencies }) => [
        call,
        dependencies.map((each) => each.call.name).filter((name) => !isDone(name)),
      ]);
  }
  const open = [...started.keys()].flatMap((name) => (name === undefined || isDone(name) ? [] : name));
  return callsOf(template).flatMap((call) => (started.has(call.name) ? [] : [[call, open]]));
}

function* followers(replay: Replay, old: Run, boundary: RunNode): Generator<PlannedStep> {
  const oldBoundary = replay.counterparts.of(boundary.id);
  const oldTemplate = oldBoundary && templateOf(old, old.nodes, oldBoundary)?.template;
  for (const [{ name }, after] of unreachedCalls(replay, boundary)) {
    const isNew = oldTemplate && !callNamed(oldTemplate, name);
    const reason = `${isNew ? 'it is new, and ' : ''}${comesAfter(after)}`;
    const before = replay.counterparts.callNamed(boundary.id, name);
    const steps = !before
      ? []
      : isWholeStep(old.nodes, before)
        ? [before]
        : [...stepsUnder(old.nodes, bodyOf(old.nodes, before).id)];
    for (const node of steps) yield { step: stepPath(old.nodes, node), id: node.id, action: 'follow', reason };
    if (steps.length > 0) continue;
    const slot = {
      ...boundary,
      id: name,
      parentId: boundary.id,
      role: 'child',
      type: 'Pod',
      displayName: name,
    } as const;
    yield { step: stepPath(replay.nodes, slot), action: 'follow', reason };
  }
}

function verdictOn(replay: Replay, step: RunNode, { skips, edits }: Choices): Omit<PlannedStep, 'step'> | undefined {
  const old = replay.counterparts.of(step.id);
  const id = old?.id;
  const body = bodyOf(replay.nodes, step);
  if (!hasEnded(step.phase)) {
    const reason = edits.has(step.id) ? 'its inputs were edited' : replay.reasons.get(body.id);
    const hasRunInOtherForm = old && old.type !== step.type && !wasPassedOver(old.phase) && old.type !== 'Skipped';
    return {
      id,
      action: 'rerun',
      reason: (hasRunInOtherForm ? TEMPLATE_CHANGED : reason) ?? 'it is due another attempt',
    };
  }
  if (step.type !== 'Skipped') return { id, action: skips.has(body.id) ? 'skip' : 'keep' };
  if (isFailure(step.phase)) return { id, action: 'fail', reason: step.message };
  return old && !wasPassedOver(old.phase) ? { id, action: 'drop', reason: 'its condition no longer holds' } : undefined;
}

function* stepsOfReplay(replay: Replay, old: Run, choices: Choices, parentId: NodeId): Generator<PlannedStep> {
  const { nodes } = replay;
  for (const child of nodes.children(parentId)) {
    // The hooks of a step that is not kept are not either.
    if (child.hook && !hasEnded(replay.node(child.hook.of).phase)) continue;
    const body = bodyOf(nodes, child);
    if (isWholeStep(nodes, child) || child.memo?.hit) {
      const verdict = verdictOn(replay, child, choices);
      if (verdict) yield { step: stepPath(nodes, child), ...verdict };
      continue;
    }
    yield* stepsOfReplay(replay, old, choices, body.id);
    if (body.phase === 'Error' && nodes.tally(body.id).children.errored === 0)
      yield { step: stepPath(nodes, child), action: 'fail', reason: body.message };
    if (isBoundary(body) && !hasEnded(body.phase)) yield* followers(replay, old, body);
  }
}

export function* planOfReplay(replay: Replay, old: Run, choices: Choices): Work<PlannedStep[]> {
  const planned = new Set<NodeId | undefined>();
  const steps = yield* collect(stepsOfReplay(replay, old, choices, TOP), (step) => {
    planned.add(step.id);
    return step;
  });
  const rest = yield* collect(stepsUnder(old.nodes, TOP), (node): PlannedStep | undefined => {
    if (planned.has(node.id) || wasPassedOver(node.phase)) return undefined;
    const named = { step: stepPath(old.nodes, node), id: node.id };
    return [node, ...old.nodes.ancestors(node)].some(({ hook }) => hook)
      ? { ...named, action: 'follow', reason: 'it is a handler, which runs again if it is due' }
      : { ...named, action: 'drop', reason: 'it is no longer part of the workflow' };
  });
  return steps.concat(rest);
}
