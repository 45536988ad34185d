// What a user can do to a run. Each is a pure function that edits the run; the engine then reacts to the edit.
export { continueRun, continuing, NOTHING_CHANGED } from './continue';
export { intervene } from './intervene';
export { resubmit, resubmitPrefix, resubmitting } from './resubmit';
export { retry, retrying } from './retry';
export { planningRetry, type RetryOptions } from './retry-plan';
export { stop, terminate } from './shutdown';
export { resume, set, suspend } from './suspension';
export type { Provisional } from './with-library';
