import type { Step } from '@/controller/ports/runner';
import { loadPatch } from '@/lib/language/yaml/embedded';
import { isRecord } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import type { ContainerSet } from '@/lib/model/template';
import { attemptOf } from '../attempt';
import { stepDigest } from '../digest';
import { beginEnding, interruption } from '../ending';
import { faultVerdict } from '../fault';
import { haltVerdict, workflowWait } from '../gate';
import type { Pass } from '../pass';
import { UnfilledTags } from '../scope/unfilled';
import { addNode, blankNode } from '../start/create';
import type { Outcome } from '../types';
import { deadlineOf } from './deadlines';
import { renderStep } from './render-step';

function addContainers(pass: Pass, pod: RunNode, { containers }: ContainerSet): void {
  const { id, templateName, templateRef, templateScope } = pod;
  const shared = { parentId: id, boundaryId: id, role: 'child', templateName, templateRef, templateScope } as const;
  const nodes = containers.map(({ name }, index) =>
    blankNode(pass, { ...shared, name: `${pod.name}.${name}`, index }, 'Container'),
  );
  const idOf = (name: string): string[] =>
    nodes.filter((node) => node.name === `${pod.name}.${name}`).map((node) => node.id);
  for (const node of nodes) addNode(pass, { ...node, after: containers[node.index]?.dependencies?.flatMap(idOf) });
}

function graceSecondsOf({ workflow, template }: Step): number | undefined {
  try {
    const patches = [workflow, template].map(
      ({ podSpecPatch }) => podSpecPatch?.includes('terminationGracePeriodSeconds') && loadPatch(podSpecPatch),
    );
    const { terminationGracePeriodSeconds: seconds } = Object.assign({}, ...patches.filter(isRecord));
    return Number.isInteger(seconds) ? seconds : undefined;
  } catch {
    // The runner reports a patch that cannot be read.
    return undefined;
  }
}

/** The intent goes into the patch and the start into the effects, so the one is stored before the other happens. */
function launch(pass: Pass, node: RunNode): RunNode {
  const unfilled = new UnfilledTags(node.unfilled);
  const step = renderStep(pass, node, unfilled);
  if (step.template.containerSet) addContainers(pass, node, step.template.containerSet);
  pass.effects.push({ kind: 'start', attempt: step.attempt, step });
  return pass.update(node.id, {
    step: { launchedMs: pass.nowMs, graceSeconds: graceSecondsOf(step) },
    digest: stepDigest(step),
    unfilled: unfilled.list,
  });
}

/** Sends a live step's start or stop to the runner again, since a restart may have lost it. */
export function repeatEffect(pass: Pass, node: RunNode): void {
  // It is about to be stopped.
  if (!node.ending && haltVerdict(pass, node)) return;
  try {
    const attempt = attemptOf(pass.run, node);
    const step = node.ending ? undefined : renderStep(pass, node);
    pass.effects.push(step ? { kind: 'start', attempt, step } : { kind: 'stop', attempt });
    // A node that was read from Argo's status, or stored by an earlier release, does not have it.
    if (step && node.step)
      pass.update(node.id, { step: { ...node.step, graceSeconds: node.step.graceSeconds ?? graceSecondsOf(step) } });
  } catch (error) {
    beginEnding(pass, node.id, faultVerdict(error));
  }
}

/** A step's result comes in as a fact. What is left to do here is to launch it, and to know when to stop it. */
export function evaluateStep(pass: Pass, stored: RunNode): Outcome {
  const halted = haltVerdict(pass, stored);
  if (halted) return interruption(stored, halted);
  const deadline = deadlineOf(pass, stored);
  if (deadline && pass.nowMs >= deadline.atMs) return { phase: 'Failed', message: deadline.message };
  const untilMs = deadline?.atMs;
  const wait = stored.step ? undefined : workflowWait(pass);
  if (wait) return { waits: [{ ...wait, untilMs }] };
  const { phase, daemoned, step } = stored.step ? stored : launch(pass, stored);
  const state = daemoned ? 'serving' : phase === 'Running' ? 'running' : 'starting';
  return { waits: [{ kind: 'step', state, hold: step?.hold, untilMs }] };
}

/** A container set's member follows its pod's reports, and is stopped with its pod. */
export function evaluateContainer(_: Pass, { phase }: RunNode): Outcome {
  return { waits: [phase === 'Running' ? { kind: 'step', state: 'running' } : { kind: 'turn' }] };
}
