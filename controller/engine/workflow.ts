// The run as the parent of its entrypoint, its hooks and its exit handler.

import { FRESH } from '@/lib/base/spread';
import { substituteDeep } from '@/lib/language/tags';
import { isSettled, type RunNode, TOP } from '@/lib/model/node';
import { isFailure } from '@/lib/model/phases';
import { specOf } from '@/lib/model/run';
import type { Invocation } from '@/lib/model/template';
import { localScope } from '@/lib/model/templates';
import { type Awaited, argoLockName, type LockRef } from '@/lib/model/waits';
import { locksOf, wholeClaim } from './claims';
import { haltVerdict, isSuspended } from './gate';
import { runDeadlineMs } from './nodes/deadlines';
import type { Pass } from './pass';
import { globalScope } from './scope/globals';
import { startedNode } from './start/create';
import { fireHook, hookNodeName } from './start/hooks';
import { invoke } from './start/invoke';
import { hooksOf } from './templates';
import type { Done, NodeSlot, Outcome, Waiting } from './types';

function locksOfRun(pass: Pass): LockRef[] {
  const { parallelism, namespaceParallelism } = pass.settings;
  const synchronization = substituteDeep(
    specOf(pass.run).synchronization ?? {},
    globalScope(pass),
    pass.timeAndRandom('locks'),
  );
  return [
    ...locksOf(pass, synchronization),
    ...(namespaceParallelism ? [{ kind: 'parallelism', namespace: pass.run.metadata.namespace } as const] : []),
    ...(parallelism ? [{ kind: 'parallelism', namespace: '' } as const] : []),
  ];
}

/** Nothing once the run holds all that it needs. */
function awaitLocks(pass: Pass): Outcome | undefined {
  const claim = wholeClaim(pass, pass.status.claim, () => locksOfRun(pass));
  const { locks } = claim;
  if (locks.length === 0 || claim.held) return undefined;
  const message = `Waiting for ${locks.map(argoLockName).join(', ')} lock`;
  pass.setStatus({ claim, message });
  return haltVerdict(pass) ?? { waits: [{ kind: 'lock', locks }] };
}

function rootPlace({ run }: Pass): NodeSlot {
  return { name: run.metadata.name, parentId: TOP, role: 'child', index: 0, templateScope: localScope(run) };
}

/** The workflow's arguments are the entrypoint's too. They are passed by reference, so that no value is scanned twice. */
function entrypointCall(pass: Pass): Invocation {
  const { entrypoint, arguments: given } = specOf(pass.run);
  const parameters = given?.parameters
    ?.filter(({ value, default: fallback, valueFrom }) => (value ?? fallback ?? valueFrom) != null)
    .map(({ name }) => ({ name, value: `{{workflow.parameters.${name}}}` }));
  return { template: entrypoint, arguments: { parameters, artifacts: given?.artifacts } };
}

export function startEntrypoint(pass: Pass): void {
  invoke(pass, rootPlace(pass), entrypointCall(pass), globalScope(pass));
}

function fireHooks(pass: Pass, which: 'exit' | 'others'): boolean {
  const watched = { ...FRESH, ...rootPlace(pass), id: pass.run.metadata.name };
  const spec = specOf(pass.run);
  return Object.entries(hooksOf(spec))
    .filter(([name]) => (name === 'exit') === (which === 'exit'))
    .map(([name, hook]) => {
      // `onExit` has no arguments of its own, and gets the workflow's.
      const given = hook.arguments ?? (name === 'exit' ? entrypointCall(pass).arguments : undefined);
      return fireHook(pass, watched, name, { ...hook, arguments: given }, () => globalScope(pass));
    })
    .includes(true);
}

function awaitChildren(pass: Pass): Waiting {
  const suspension: Awaited[] = isSuspended(pass) ? [{ kind: 'person', reason: 'resume' }] : [];
  return { waits: [{ kind: 'children', untilMs: runDeadlineMs(pass) }, ...suspension] };
}

function verdictOf(pass: Pass, root: RunNode | undefined): Done {
  const handler = pass.nodes.named(hookNodeName(pass.run.metadata.name, 'exit'));
  const halted = haltVerdict(pass);
  if (!root) return halted ?? { phase: 'Error', message: 'the entrypoint never started' };
  if (isFailure(root.phase)) return halted ?? { phase: root.phase, message: root.message };
  // A terminate that cuts the exit handler short, or keeps it from starting, fails the run all the same.
  const handlerIsOwed = hooksOf(specOf(pass.run)).exit && handler?.phase !== 'Succeeded';
  if (halted && ((pass.status.halt === 'Terminate' && handlerIsOwed) || root.daemon)) return halted;
  return handler && isFailure(handler.phase)
    ? { phase: handler.phase, message: handler.message }
    : { phase: 'Succeeded' };
}

/** Called with all nodes settled. If it starts any, it is called again when they have settled too. */
export function evaluateWorkflow(pass: Pass): Outcome {
  const { halt } = pass.status;
  const root = startedNode(pass, pass.run.metadata.name);
  if (!root || pass.status.phase === 'Pending') {
    const blocked = awaitLocks(pass);
    if (blocked) return blocked;
    pass.setStatus({ phase: 'Running', message: undefined, startedMs: pass.status.startedMs ?? pass.nowMs });
  }
  if (!root && !halt) {
    if (!isSuspended(pass)) startEntrypoint(pass);
    return awaitChildren(pass);
  }
  const fired = !halt && !isSuspended(pass) && fireHooks(pass, 'others');
  const busy = (root && !isSettled(root)) || pass.nodes.tally(TOP).hooks.unsettled > 0;
  if (fired || busy || isSuspended(pass)) return awaitChildren(pass);
  if (halt !== 'Terminate' && fireHooks(pass, 'exit')) return awaitChildren(pass);
  return verdictOf(pass, root);
}
