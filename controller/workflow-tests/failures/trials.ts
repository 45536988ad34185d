// The things that are done to each step in turn.
import { isLeaf, type RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { FOREVER } from '@/lib/model/workflow-test';
import { stepOf } from '@/lib/views/attempts';
import type { Played } from '../play/player';
import { declaredName, hookAround } from './defects';
import { nameIn } from './finding';
import type { Disturbance } from './guessing-player';

export interface Trial extends Disturbance {
  readonly kind: 'failure' | 'stop' | 'silence';
  /** Completes "when …". */
  readonly trigger: string;
  readonly isTarget: (run: Run, node: RunNode) => boolean;
}

/** Without the numbers of attempts, so that a step fails however often it, or a template around it, is retried. */
function nameOverAttempts({ nodes }: Run, node: RunNode): string {
  const attempts = [node, ...nodes.ancestors(node)].filter(({ role }) => role === 'attempt');
  return attempts.reduce((name, each) => stepOf(nodes, each).name + name.slice(each.name.length), node.name);
}

function trialsOfStep(played: Played, node: RunNode): Trial[] {
  const { step, awaitedPerson } = played.traces.get(node.id) ?? {};
  const [name, target] = [nameIn(played, node), nameOverAttempts(played.run, node)];
  const isTarget: Trial['isTarget'] = (run, each) => isLeaf(each) && nameOverAttempts(run, each) === target;
  const failure: Trial = {
    kind: 'failure',
    trigger: `${name} ${step ? 'fails' : 'is rejected'}`,
    isTarget,
    replyTo: (run, each) => (isTarget(run, each) ? { exitCode: 1 } : undefined),
  };
  const stop: Trial = { kind: 'stop', trigger: `the run is stopped during ${name}`, isTarget, stopsAt: isTarget };
  const silence: Trial = {
    kind: 'silence',
    trigger: step ? `the resource of ${name} fails` : `nobody answers ${name}`,
    isTarget,
    replyTo: (run, each) => (isTarget(run, each) ? { duration: FOREVER } : undefined),
  };
  const { successCondition, failureCondition } = step?.template.resource ?? {};
  return [
    ...(step || awaitedPerson ? [failure] : []),
    // A stop lets exit handlers run on, and this one would never end.
    ...(hookAround(played.run, node) ? [] : [stop]),
    ...(awaitedPerson || (successCondition && !failureCondition) ? [silence] : []),
  ];
}

/** For each step that is not yet in `tried`, which it is added to. The first item of a loop stands for the others. */
export function trialsOf(played: Played, tried: Set<string>): Trial[] {
  const turnOf = ({ id }: RunNode): number => played.traces.get(id)?.startedTurn ?? 0;
  return [...played.run.nodes.all()]
    .filter(turnOf)
    .sort((a, b) => turnOf(a) - turnOf(b) || a.name.localeCompare(b.name, 'en', { numeric: true }))
    .flatMap((node) => {
      const name = declaredName(played.run, node);
      return tried.size < tried.add(name).size ? trialsOfStep(played, node) : [];
    });
}
