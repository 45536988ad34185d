/** A mutex or a semaphore that other controllers share, through a database. */
export interface DatabaseLock {
  readonly kind: 'database';
  readonly type: 'mutex' | 'semaphore';
  readonly namespace: string;
  readonly name: string;
}

/** Something that several runs or nodes share. */
export type LockRef =
  | { readonly kind: 'mutex'; readonly namespace: string; readonly name: string }
  /** Its size is the value of `key` in the ConfigMap `name`. */
  | { readonly kind: 'semaphore'; readonly namespace: string; readonly name: string; readonly key: string }
  | DatabaseLock
  /** The controller's limit on running workflows: in one namespace, or with the empty namespace in all. */
  | { readonly kind: 'parallelism'; readonly namespace: string };

/** What a step's runner is busy with, or held up by, before the step runs. */
export type StepHold =
  | { readonly kind: 'slot'; readonly limit: number }
  | {
      readonly kind:
        | 'runtime'
        | 'image'
        | 'scheduling'
        | 'quota'
        | 'volume'
        | 'path'
        | 'config'
        | 'inputs'
        | 'readiness'
        | 'resource'
        | 'plugin'
        | 'pluginTask'
        | 'debug'
        | 'outputs'
        | 'api';
      readonly detail: string;
    };

export type WaitCause =
  /** The nodes inside it, which have waits of their own. */
  | { readonly kind: 'children' }
  /**
   * The engine has not evaluated it yet: after a retry, or (with `untilMs`) because one pass starts only so many nodes.
   */
  | { readonly kind: 'turn' }
  /** Woken by the runner's next report. */
  | { readonly kind: 'step'; readonly state: 'starting' | 'running' | 'serving' | 'stopping'; readonly hold?: StepHold }
  | { readonly kind: 'timer'; readonly reason: 'suspend' }
  /** `retry` counts from 1; `limit` is absent when there is none. */
  | { readonly kind: 'timer'; readonly reason: 'backoff'; readonly retry: number; readonly limit?: number }
  | { readonly kind: 'lock'; readonly locks: readonly LockRef[] }
  /** Woken when a step under the `parallelism` of the workflow, or of the nearest template, ends. */
  | { readonly kind: 'slot'; readonly scope: 'workflow' | 'template'; readonly limit: number }
  /** `approval`: a suspend step. `resume`: the whole run is suspended. */
  | { readonly kind: 'person'; readonly reason: 'approval' | 'resume' }
  /** The store rejects our write. It cannot be stored, so it comes from the controller's memory. */
  | { readonly kind: 'write'; readonly error: string; readonly failures: number }
  /** No controller has taken the run up, or has yet carried out what was asked. */
  | { readonly kind: 'controller'; readonly detail?: string };

/** `untilMs` is when the wait is looked at again if nothing else happens: a timer's end, or a deadline. */
export type Awaited = WaitCause & { readonly untilMs?: number };
export type Wait = Awaited & { readonly sinceMs: number };
export type PastWait = Wait & { readonly endedMs: number };

export function lockKey(lock: LockRef): string {
  switch (lock.kind) {
    case 'mutex':
      return `${lock.namespace}/Mutex/${lock.name}`;
    case 'semaphore':
      return `${lock.namespace}/ConfigMap/${lock.name}/${lock.key}`;
    case 'database':
      return `${lock.namespace}/Database/${lock.type}/${lock.name}`;
    case 'parallelism':
      return `${lock.namespace}/Parallelism`;
  }
}

/** In a status, Argo has one name for a mutex and a semaphore of a database, although they are two locks. */
export function argoLockName(lock: LockRef): string {
  return lock.kind === 'database' ? `${lock.namespace}/Database/${lock.name}` : lockKey(lock);
}

export function lockType(lock: LockRef): 'mutex' | 'semaphore' | 'parallelism' {
  return lock.kind === 'database' ? lock.type : lock.kind;
}

/** The step may not run outside its image until the user agrees. */
export function awaitsRuntimeChoice(wait: WaitCause): boolean {
  return wait.kind === 'step' && wait.hold?.kind === 'runtime';
}

/** False for the waits of work that is simply under way. */
export function isHoldUp(wait: WaitCause): boolean {
  if (wait.kind === 'step') return wait.hold !== undefined || wait.state === 'stopping';
  return wait.kind !== 'children' && wait.kind !== 'turn';
}

/** Something outside the run will end this wait. A run that has none of these would never move again. */
export function hasWaker(wait: Awaited): boolean {
  if (wait.kind === 'step') return wait.state !== 'serving';
  return wait.kind === 'turn' ? wait.untilMs !== undefined : wait.kind !== 'children';
}

/** Who asks for a lock: a node, or with no `nodeId` the run itself. */
export interface LockParty {
  readonly namespace: string;
  readonly workflow: string;
  readonly nodeId?: string;
  readonly displayName?: string;
  /** Set if it is not a run of ours, but of this other controller. */
  readonly controller?: string;
}

export interface LockState {
  readonly lock: LockRef;
  readonly limit: number;
  /** Why the limit could not be read. */
  readonly problem?: string;
  /** Its size has not been read yet, or its database is away, so its limit says nothing. */
  readonly isSizeUnknown?: boolean;
  readonly holders: readonly LockParty[];
  /** First in line first. */
  readonly queue: readonly LockParty[];
}

/** What only a run that Argo's controller drives can suffer from. */
type ArgoFault = 'shutdown' | 'result' | 'unnoticed' | 'noPod' | 'childrenEnded' | 'daemon' | 'lock' | 'leftOpen';

/** Why a run has stopped moving, and what a person can do. Both are whole sentences. */
export interface Diagnosis {
  readonly kind: ArgoFault | 'cycle' | 'noRoom' | 'behind';
  readonly cause: string;
  readonly wayOut: string;
  readonly nodeId?: string;
}
