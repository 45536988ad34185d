import { hasEnded, isFailure } from '../model/phases';
import { isHistorical, type Run } from '../model/run';
import { nodeIndexOf } from './node-index';

export interface ActionText {
  readonly label: string;
  /** What it will do. */
  readonly consequence: string;
  readonly destructive?: boolean;
}

const TEXTS = {
  retry: {
    label: 'Retry',
    consequence: 'Runs what failed again, in this same run, and keeps successful work.',
  },
  resubmit: {
    label: 'Resubmit',
    consequence: 'Starts a new run of the same workflow. This one stays as it is.',
  },
  suspend: {
    label: 'Suspend',
    consequence: 'Running steps go on. Nothing new starts until the run is resumed.',
  },
  resume: { label: 'Resume', consequence: 'Lets the run go on, and passes every suspended step.' },
  stop: {
    label: 'Stop',
    consequence: 'Ends the running steps, then runs the exit handlers.',
    destructive: true,
  },
  terminate: {
    label: 'Terminate',
    consequence: 'Ends the running steps now, and skips the exit handlers.',
    destructive: true,
  },
  delete: {
    label: 'Delete',
    consequence: 'Removes the run and its logs for good, ending any step that still runs.',
    destructive: true,
  },
} satisfies Record<string, ActionText>;

export type ActionName = keyof typeof TEXTS;
/** In the order of the menu. */
export const ACTIONS: Readonly<Record<ActionName, ActionText>> = TEXTS;
export const ACTION_NAMES = Object.keys(ACTIONS) as readonly ActionName[];

/** What the reader may do to one kind of object in one namespace. */
export type Rights = Readonly<Record<'create' | 'update' | 'delete', boolean>>;

export function rightFor(action: ActionName): keyof Rights {
  return action === 'resubmit' ? 'create' : action === 'delete' ? 'delete' : 'update';
}

/** Why an action would be refused, or do nothing. */
export function disabledReasonFor(action: ActionName, run: Run, rights: Rights): string | undefined {
  const { phase } = run.status;
  const { shutdown, suspend } = run.spec;
  const right = rightFor(action);
  if (!rights[right]) return `You may not ${right} runs in ${run.metadata.namespace}`;
  if (action === 'resubmit' || action === 'delete') return undefined;
  if (isHistorical(run)) return 'Only the run’s history is left';
  if (action === 'retry') {
    if (!hasEnded(phase)) return 'The run has not ended';
    return isFailure(phase) ? undefined : 'Nothing failed. To run a step again, open it';
  }
  if (hasEnded(phase)) return 'The run has ended';
  if (shutdown === 'Terminate') return 'The run is being terminated';
  if (shutdown && action !== 'terminate') return 'The run is being stopped';
  if (action === 'suspend' && suspend) return 'The run is already suspended';
  if (action === 'resume' && !suspend && suspendedSteps(run) === 0) return 'Nothing is suspended';
  return undefined;
}

/** The ones that get a button of their own, the most useful last. */
export function primaryActions(run: Run): readonly ActionName[] {
  const { status, spec } = run;
  if (isFailure(status.phase) && !isHistorical(run)) return ['resubmit', 'retry'];
  if (hasEnded(status.phase)) return ['resubmit'];
  return spec.suspend && !spec.shutdown ? ['terminate', 'resume'] : ['stop', 'terminate'];
}

/** Resuming a run passes them all. */
export function suspendedSteps({ nodes }: Run): number {
  return nodeIndexOf(nodes).open.filter(({ type }) => type === 'Suspend').length;
}

/** Why a resume of the whole run would be refused: a step waits for a value that has no default. */
export function unansweredReason({ nodes }: Run): string | undefined {
  const step = nodeIndexOf(nodes).open.find(
    ({ type, outputs }) =>
      type === 'Suspend' &&
      outputs?.parameters?.some((each) => (each.value ?? each.valueFrom?.default ?? each.default) == null),
  );
  return step && `“${step.displayName}” needs an answer, so approve it from its own panel`;
}
