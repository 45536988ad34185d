import { getOrInsert } from '../base/maps';
import { formatDuration, formatElapsed, ordinal, plural } from '../format/quantities';
import type { RunSummary } from '../model/summary';
import { type LockParty, type LockRef, type LockState, lockKey, type StepHold, type Wait } from '../model/waits';
import { plainMessage } from './messages';

export interface WaitContext {
  readonly nowMs: number;
  /** With these and `party`, a wait for a lock tells how full it is and the place in line. */
  readonly locks?: readonly LockState[];
  readonly party?: LockParty;
}

const HOLD_LABELS: Record<StepHold['kind'], string> = {
  slot: 'a free slot',
  runtime: 'a choice of runtime',
  image: 'its image',
  scheduling: 'a machine to run on',
  quota: 'room in the quota',
  volume: 'a volume',
  path: 'its turn at a path',
  config: 'its configuration',
  inputs: 'its inputs',
  readiness: 'its readiness probe',
  resource: 'its object to meet a condition',
  plugin: 'a plugin to answer',
  pluginTask: 'its plugin to finish',
  debug: 'a person to end its debug pause',
  outputs: 'its outputs to be saved',
  api: 'the Kubernetes API',
};

const STEP_STATES = { starting: 'Starting', running: 'Running', serving: 'Serving', stopping: 'Stopping' };

export function lockName(lock: LockRef): string {
  switch (lock.kind) {
    case 'mutex':
      return `mutex ${lock.name}`;
    case 'semaphore':
      return `semaphore ${lock.name}/${lock.key}`;
    case 'database':
      return `database ${lock.type} ${lock.name}`;
    case 'parallelism':
      return lock.namespace ? `a workflow slot in ${lock.namespace}` : 'a workflow slot';
  }
}

/** A loop of thousands may wait for one lock, and each item is told its place. */
const placesByQueue = new WeakMap<readonly LockParty[], Map<string, number>>();

/** From 1, or 0 if it is not in the queue. */
function placeIn(queue: readonly LockParty[], party: LockParty): number {
  const keyOf = ({ namespace, workflow, nodeId, controller }: LockParty): string =>
    JSON.stringify([namespace, workflow, nodeId, controller]);
  const index = (): Map<string, number> => new Map(queue.map((each, at) => [keyOf(each), at + 1]));
  return getOrInsert(placesByQueue, queue, index).get(keyOf(party)) ?? 0;
}

/** For a party of another controller, which has no page here. */
export function foreignPartyName({ namespace, workflow, controller }: LockParty): string {
  return `${namespace}/${workflow} on the controller ${controller}`;
}

export function lockStateOf(lock: LockRef, states: readonly LockState[] = []): LockState | undefined {
  return states.find((state) => lockKey(state.lock) === lockKey(lock));
}

/** A few words that stay true once the wait is over: for a card, or the timeline. */
export function waitLabel(wait: Wait): string {
  switch (wait.kind) {
    case 'children':
      return 'Running its steps';
    case 'turn':
      return 'Waiting for its turn';
    case 'step':
      return wait.hold ? `Waiting for ${HOLD_LABELS[wait.hold.kind]}` : STEP_STATES[wait.state];
    case 'timer':
      return wait.reason === 'suspend' ? 'Sleeping' : `Backing off before ${retryName(wait)}`;
    case 'lock':
      return `Waiting for ${wait.locks.map(lockName).join(' and ')}`;
    case 'slot':
      return 'Waiting for a free slot';
    case 'person':
      return wait.reason === 'approval' ? 'Needs approval' : 'Suspended';
    case 'write':
      return 'Waiting for the store';
    case 'controller':
      return 'Waiting for a controller';
  }
}

/** One sentence, without a full stop, on a wait that is still going on. */
export function describeWait(wait: Wait, context: WaitContext): string {
  const waited = formatElapsed(context.nowMs - wait.sinceMs);
  const leftMs = wait.untilMs === undefined ? undefined : Math.ceil((wait.untilMs - context.nowMs) / 1000) * 1000;
  const when = leftMs === undefined || leftMs <= 0 ? 'now' : `in ${formatDuration(leftMs)}`;
  switch (wait.kind) {
    case 'children':
    case 'turn':
      return waitLabel(wait);
    case 'step':
      return wait.hold ? describeHold(wait.hold, waited) : `${STEP_STATES[wait.state]} for ${waited}`;
    case 'timer':
      return wait.reason === 'suspend' ? `Sleeping, resumes ${when}` : `${capitalized(retryName(wait))} ${when}`;
    case 'lock':
      return `Waiting ${waited} for ${wait.locks.map((lock) => describeLock(lock, context)).join('; and for ')}`;
    case 'slot':
      return `Waiting ${waited} for a free slot: ${slotsInUse(wait.limit)} (the ${wait.scope}’s parallelism)`;
    case 'person':
      return wait.reason === 'approval'
        ? `Needs approval, waiting ${waited}`
        : `Suspended for ${waited}: nothing new starts until it is resumed`;
    case 'write':
      return `The store rejects our write (${plural(wait.failures, 'try', 'tries')} in ${waited}): ${wait.error}`;
    case 'controller':
      return `Waiting ${waited} for a controller${wait.detail ? `: ${wait.detail}` : ' to take it up'}`;
  }
}

/** Why a run waits or failed, for one line of a list. Nothing for a run that is simply under way, or succeeded. */
export function runReason({ waiting, failure, message, name }: RunSummary, nowMs: number): string | undefined {
  const prefixed = (step: string | undefined, text: string): string =>
    step && step !== name ? `${step}: ${text}` : text;
  if (waiting) return prefixed(waiting.displayName, describeWait(waiting.wait, { nowMs }));
  if (failure) return prefixed(failure.displayName, plainMessage(failure.message ?? message ?? 'Failed'));
  return message && plainMessage(message);
}

function describeHold(hold: StepHold, waited: string): string {
  const detail = hold.kind === 'slot' ? slotsInUse(hold.limit) : hold.detail;
  return `Waiting ${waited} for ${HOLD_LABELS[hold.kind]}${detail ? `: ${detail}` : ''}`;
}

function describeLock(lock: LockRef, { locks, party }: WaitContext): string {
  const state = lockStateOf(lock, locks);
  if (!state) return lockName(lock);
  if (state.problem) return `${lockName(lock)}: ${state.problem}`;
  const place = party ? placeIn(state.queue, party) : 0;
  const held = `${lockName(lock)}, ${state.holders.length} of ${state.limit} held`;
  return place > 0 ? `${held}, ${ordinal(place)} in line` : held;
}

function slotsInUse(limit: number): string {
  return `${limit} of ${plural(limit, 'slot')} in use`;
}

function retryName({ retry, limit }: { readonly retry: number; readonly limit?: number }): string {
  return limit === undefined ? `retry ${retry}` : `retry ${retry} of ${limit}`;
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}
