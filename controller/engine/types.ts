import type { Attempt, Step, StepReport } from '@/controller/ports/runner';
import type { WorkflowSpec, WorkflowTemplate } from '@/lib/model/manifest';
import type { NodeId, RunNode, Verdict } from '@/lib/model/node';
import type { ConfigMap } from '@/lib/model/objects';
import type { RunPatch } from '@/lib/model/run';
import type { Outputs } from '@/lib/model/template';
import type { Awaited, LockRef } from '@/lib/model/waits';

export type Change =
  | { readonly kind: 'report'; readonly report: StepReport }
  /** The locks that a node asked for, or with `TOP` the run itself, are set aside for it. */
  | { readonly kind: 'granted'; readonly nodeId: NodeId }
  /** Another controller has taken a lock in the database from this holder, which must not go on beside the new one. */
  | { readonly kind: 'lost'; readonly nodeId: NodeId; readonly lock: LockRef }
  /**
   * This version was not left by our last pass: a user wrote it, or a controller that may have died before acting on
   * it. Every open node is looked at, and the effects of live steps are sent again.
   */
  | { readonly kind: 'resumed' };

/** Carried out only once the patch is stored. */
export type Effect =
  | { readonly kind: 'start'; readonly attempt: Attempt; readonly step: Step }
  | { readonly kind: 'stop'; readonly attempt: Attempt }
  | { readonly kind: 'release'; readonly attempt: Attempt };

export interface MemoEntry {
  readonly cacheName: string;
  readonly key: string;
  /** As the cache's ConfigMap holds it. */
  readonly text: string;
}

/** Another object that a run reads; a namespaced one is in the run's namespace unless it names another. */
export interface Reference {
  readonly kind: 'WorkflowTemplate' | 'ClusterWorkflowTemplate' | 'ConfigMap';
  readonly namespace: string;
  readonly name: string;
}

/** `null`: it was looked for, and is not there. `refusal`: why we are not allowed to look. */
export type Referenced = WorkflowTemplate | ConfigMap | null | { readonly refusal: string };

/** By `referenceKey`. */
export type References = ReadonlyMap<string, Referenced>;

export function referenceKey({ kind, namespace, name }: Reference): string {
  return `${kind}/${namespace}/${name}`;
}

export interface Settings {
  readonly mode: 'local' | 'cluster' | 'attach';
  readonly workflowDefaults?: { readonly metadata?: WorkflowSpec['workflowMetadata']; readonly spec?: WorkflowSpec };
  readonly templateReferencing?: 'Strict' | 'Secure';
  /** How many workflows may run at once, in all and in each namespace. */
  readonly parallelism?: number;
  readonly namespaceParallelism?: number;
  /** No database is configured for locks. A run that asks for one there would wait for ever. */
  readonly lacksLockDatabase?: boolean;
  /** A secret, without which `sprig.randAlphaNum` and its like could be worked out from a run's uid. */
  readonly randomSeed?: string;
}

export interface DecisionContext {
  readonly settings: Settings;
  readonly references: References;
}

export interface Decision {
  /** The waits are part of it: every open node of `patch.after`, and the run itself, lists its own. */
  readonly patch: RunPatch;
  readonly effects: readonly Effect[];
  /** Stored before the patch, so that whoever gets a lock next finds them. */
  readonly memos: readonly MemoEntry[];
  /** The earliest `untilMs` among the waits. */
  readonly wakeAtMs?: number;
  /** If there are any, the decision is void: read them, and decide again. */
  readonly missing: readonly Reference[];
  /** How many nodes were evaluated. */
  readonly visited: number;
}

/** Where a new node goes, and what it comes from. */
export type NodeSlot = Pick<
  RunNode,
  | 'name'
  | 'parentId'
  | 'role'
  | 'index'
  | 'boundaryId'
  | 'call'
  | 'hook'
  | 'after'
  | 'foreseen'
  | 'templateName'
  | 'templateRef'
  | 'templateScope'
>;

export interface Done extends Verdict {
  readonly outputs?: Outputs;
  readonly interrupted?: boolean;
}

export interface Waiting {
  readonly waits: readonly [Awaited, ...Awaited[]];
}

/** What evaluating a node yields. There is no third case. */
export type Outcome = Done | Waiting;

export const AWAIT_CHILDREN: Waiting = { waits: [{ kind: 'children' }] };

export function isWaiting(outcome: Outcome): outcome is Waiting {
  return 'waits' in outcome;
}

/** A fault in what the user wrote, or in what a step gave: it ends the node that meets it in Error. */
export class NodeFault extends Error {}
