import { cronPath, runPath } from '../format/paths';
import { CRON_WORKFLOW } from '../model/kinds';
import type { NodeId, RunNode } from '../model/node';
import { hasEnded } from '../model/phases';
import type { Run } from '../model/run';
import type { RunSummary } from '../model/summary';
import { stepPath } from '../views/names';
import type { Status } from '../views/status';
import type { Why } from '../views/why';

/** The most pressing first. */
export const CONCERN_KINDS = ['stuck', 'approval', 'failed', 'schedule', 'stalled', 'slow'] as const;
export type ConcernKind = (typeof CONCERN_KINDS)[number];

/** The way out that takes one click. `open` and `locks` lead to the page where a person must choose. */
export type Remedy =
  | { readonly action: 'terminate' | 'retry' | 'restart' | 'approve' | 'open' | 'locks' }
  | { readonly action: 'run-slot'; readonly slotMs: number };

export interface Evidence {
  readonly text: string;
  /** Those of the runs that it names, where they may differ from the concern's own. */
  readonly namespaces?: readonly string[];
}

/** The run that a concern is about, or with the kind `schedule` the CronWorkflow. */
export interface Subject {
  readonly namespace: string;
  readonly name: string;
  readonly uid: string;
  readonly nodeId?: NodeId;
  readonly step?: string;
}

/** Something that needs a person. Its words hold no running figure, so they stay true while it lasts. */
export interface Concern extends Subject {
  readonly kind: ConcernKind;
  /** The same for as long as it is the same trouble. */
  readonly key: string;
  readonly sinceMs: number;
  /** Whole sentences, as are the evidence and the way out. */
  readonly cause: string;
  readonly evidence: readonly Evidence[];
  readonly wayOut: string;
  readonly remedy: Remedy;
  /** Of a schedule: the name of the run that keeps its slots from starting. */
  readonly blocker?: string;
}

/** A concern from when it was noticed until it clears. */
export interface Episode extends Concern {
  readonly id: string;
  readonly openedMs: number;
  readonly seenBy?: string;
  /** Those that were told of it, and are to be told when it clears. */
  readonly receivers?: readonly string[];
  /** Of a failed run: the same for every run that does the same work. */
  readonly work?: string;
}

export interface AttentionList {
  /** By id. */
  readonly episodes: Readonly<Record<string, Episode>>;
  /** How many less pressing ones were left out. */
  readonly more: number;
}

export const KIND_LABELS: Readonly<Record<ConcernKind, string>> = {
  stuck: 'Stuck',
  approval: 'Needs approval',
  failed: 'Failed',
  schedule: 'Off schedule',
  stalled: 'May be stalled',
  slow: 'May be slow',
};

export function subjectOf({ metadata: { namespace, name, uid }, nodes }: Run, node?: RunNode): Subject {
  return { namespace, name, uid, nodeId: node?.id, step: node && stepPath(nodes, node) };
}

/** What a right over it is about. */
export function resourceOf({ kind }: Concern): string {
  return kind === 'schedule' ? CRON_WORKFLOW.plural : 'workflows';
}

/** With the uid, since the run may have passed into the history by the time that the link is followed. */
export function concernPath(concern: Concern): string {
  return concern.kind === 'schedule' ? cronPath(concern) : runPath({ ...concern, historical: true }, concern.nodeId);
}

/** The most pressing kind first, and within a kind the newest. */
export function compareConcerns(a: Concern, b: Concern): number {
  return CONCERN_KINDS.indexOf(a.kind) - CONCERN_KINDS.indexOf(b.kind) || b.sinceMs - a.sinceMs;
}

/** As one who may not see runs in some namespaces is told it. */
export function withoutHidden<Shown extends Concern>(concern: Shown, maySee: (namespace: string) => boolean): Shown {
  const evidence = concern.evidence.map(({ text, namespaces = [] }) => ({
    text: namespaces.every(maySee) ? text : 'A run that you may not see is part of this.',
  }));
  return { ...concern, evidence: evidence.filter(({ text }, index) => text !== evidence[index - 1]?.text) };
}

/** Ends a message of any origin with a full stop. */
export function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}

export function isAbout(concern: Concern, { namespace, name, uid }: Subject): boolean {
  return concern.uid === uid || (concern.namespace === namespace && concern.blocker === name);
}

/** A deadlock is found among runs, so no run's own summary knows of it. */
export function withStuck(run: RunSummary, concerns: readonly Concern[]): RunSummary {
  const found = concerns.find(({ kind, uid }) => kind === 'stuck' && uid === run.uid);
  return found && !hasEnded(run.phase) ? { ...run, stuck: { cause: found.cause, wayOut: found.wayOut } } : run;
}

export const KIND_STATUS: Readonly<Record<ConcernKind, Status>> = {
  stuck: 'error',
  approval: 'suspended',
  failed: 'failed',
  schedule: 'error',
  stalled: 'waiting',
  slow: 'waiting',
};

/** What `headway why` is told. */
export interface Explanation extends Why {
  readonly attention: readonly Concern[];
}
