import type { Intervention } from './intervention';
import { type FinalNodePhase, hasEnded, type NodePhase } from './phases';
import type { Progress } from './progress';
import type { Arguments, Call, Outputs, TemplateRef } from './template';
import type { LockRef, PastWait, StepHold, Wait } from './waits';

export type NodeId = string;

/** The parent of a run's entrypoint, hooks and exit handler. No node has this id. */
export const TOP: NodeId = '';

/** Argo's node types. Unlike Argo, we give a loop of steps a TaskGroup too, and leave it out on the wire. */
export const NODE_TYPE_NAMES = [
  'Pod',
  'Container',
  'Steps',
  'StepGroup',
  'DAG',
  'TaskGroup',
  'Retry',
  'Skipped',
  'Suspend',
  'HTTP',
  'Plugin',
] as const;
export type NodeType = (typeof NODE_TYPE_NAMES)[number];

export type Runtime = 'pod' | 'container' | 'sandbox' | 'process' | 'server';

export interface Verdict {
  readonly phase: FinalNodePhase;
  readonly message?: string;
}

/** A verdict that is settled, and takes effect once nothing in the node is alive. */
export interface Ending extends Verdict {
  readonly sinceMs: number;
  /** The step then starts afresh. */
  readonly restarts?: boolean;
}

export interface LockClaim {
  readonly locks: readonly LockRef[];
  /** All are taken at once, or none. */
  readonly held: boolean;
  readonly sinceMs: number;
  /** Read from Argo's status, which may name only some of the locks that are asked for. */
  readonly isPartial?: boolean;
}

/** What is known of a step that was handed to a runner. */
export interface StepFacts {
  readonly launchedMs: number;
  /** The `terminationGracePeriodSeconds` that it was started with, if a `podSpecPatch` gave one. */
  readonly graceSeconds?: number;
  /** The runner has confirmed that it exists, so it must never be created again. */
  readonly seen?: boolean;
  /** When it got a place to run: `activeDeadlineSeconds` counts from here. */
  readonly placedMs?: number;
  readonly runningMs?: number;
  readonly hold?: StepHold;
  readonly runtime?: Runtime;
  readonly image?: string;
  readonly ip?: string;
  readonly host?: string;
  /** What the runtime did not honour, in plain words. */
  readonly warnings?: readonly string[];
  readonly resourcesDuration?: Readonly<Record<string, number>>;
}

export interface StepCount {
  readonly steps: number;
  /** How many of those stand for a loop or a template whose size is not known yet. */
  readonly unsized: number;
}

/** One node of a run's containment tree. */
export interface RunNode {
  readonly id: NodeId;
  readonly name: string;
  readonly displayName: string;
  readonly type: NodeType;
  readonly parentId: NodeId;
  /** A hook stands beside the node that it watches, under the same parent. */
  readonly role: 'child' | 'attempt' | 'hook';
  /** Its place among its parent's declared children, items or attempts. A hook has that of its node. */
  readonly index: number;
  /** The nearest Steps or DAG node around it; for a Container, its Pod. */
  readonly boundaryId?: NodeId;
  /** The name of the step or task that it comes from. */
  readonly call?: string;
  /** `name` is `exit` for an exit handler. */
  readonly hook?: { readonly of: NodeId; readonly name: string };
  /** The siblings that a DAG task or a set's container depends on. */
  readonly after?: readonly NodeId[];
  /** On a DAG that has ended: the tasks that were its targets. */
  readonly targets?: readonly NodeId[];
  readonly templateName?: string;
  readonly templateRef?: TemplateRef;
  /** Where `templateName` is looked up: `local/<workflow>`, `namespaced/<name>` or `cluster/<name>`. */
  readonly templateScope?: string;
  /** The run's epoch when this node was made. */
  readonly epoch: number;

  readonly phase: NodePhase;
  readonly message?: string;
  readonly startedMs: number;
  readonly finishedMs?: number;
  readonly inputs?: Arguments;
  readonly outputs?: Outputs;
  /** One sentence for each tag that could not be resolved, and stayed as text. */
  readonly unfilled?: readonly string[];
  /** What the step reported last, and when. */
  readonly progress?: Progress & { readonly atMs: number };
  /** Never empty while the node is open. */
  readonly waits?: readonly Wait[];
  readonly pastWaits?: readonly PastWait[];
  readonly ending?: Ending;
  readonly step?: StepFacts;
  readonly claim?: LockClaim;
  readonly memo?: { readonly hit: boolean; readonly key: string; readonly cacheName: string };
  /** Its template is a daemon. */
  readonly daemon?: boolean;
  /** A daemon that is ready, or its Retry node: what follows it may start. */
  readonly daemoned?: boolean;
  /** On a daemon, or if it has one on its Retry node: it has been ready, so other steps may rely on it. */
  readonly served?: boolean;
  /** Its result was copied from this node of the run that was resubmitted. */
  readonly reusedFrom?: NodeId;
  /** It was ended by a stop, a terminate or its parent's end, not by a fault of its own. */
  readonly interrupted?: boolean;
  /** A hash of what the step was started with, by which a continued run knows whether its result still holds. */
  readonly digest?: string;
  /** What people did to it by hand, oldest first. */
  readonly interventions?: readonly Intervention[];

  /** How many steps, tasks or items a Steps, DAG or TaskGroup node has, started or not. */
  readonly declared?: number;
  /** The steps inside it at any depth, as far as the manifest tells. Without it, one for each that is declared. */
  readonly planned?: StepCount;
  /** What its parent counted for it before it started. Without it, one step. */
  readonly foreseen?: StepCount;
  /** On a Steps or DAG node whose calls have tags in these fields: the fields of each call, filled in. */
  readonly calls?: readonly Pick<Call, 'name' | 'depends' | 'dependencies'>[];
  /** An open loop's items, each as JSON text. If they are missing, they are worked out again. */
  readonly items?: readonly string[];
  /** Every declared child before this one has a node. It only speeds a pass. */
  readonly cursor?: number;
  /** A retry kept the results inside it; the node itself is made anew when its turn comes. */
  readonly reopened?: boolean;
  /** On a retried DAG: the daemon tasks that must be up again before any other task starts. */
  readonly restoring?: readonly string[];
}

/** A step that a runner carries out. */
export function isStep({ type }: Pick<RunNode, 'type'>): boolean {
  return type === 'Pod' || type === 'HTTP' || type === 'Plugin';
}

/** It has a result of its own, and does not only hold or steer other nodes. */
export function isLeaf(node: Pick<RunNode, 'type'>): boolean {
  return isStep(node) || node.type === 'Suspend';
}

/** A plugin step has one only on a cluster, and not under Argo, which runs it in the workflow's agent pod. */
export function hasPod(node: RunNode): boolean {
  return node.type === 'Pod' || (node.type === 'Plugin' && node.step?.runtime === 'pod');
}

export function hasLog(node: RunNode): boolean {
  return hasPod(node) && node.step !== undefined;
}

export function isBoundary({ type }: Pick<RunNode, 'type'>): boolean {
  return type === 'Steps' || type === 'DAG';
}

/** What follows the node need not wait for it any longer. */
export function isSettled(node: RunNode): boolean {
  return hasEnded(node.phase) || node.daemoned === true;
}
