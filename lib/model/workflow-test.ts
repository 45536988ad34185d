// A WorkflowTest, as `headway test` reads it. No store keeps one.
import { isRecord } from './json';
import type { KubeObject } from './objects';
import type { NodePhase, RunPhase } from './phases';
import type { IntOrString } from './pod';
import type { ParameterValue } from './template';

export const TEST_API_VERSION = 'headway.dev/v1';
export const TEST_KIND = 'WorkflowTest';

/** The `duration` of a step that never ends by itself. */
export const FOREVER = 'forever';
/** In place of a phase, for a step that the run never came to. */
export const NOT_RUN = 'NotRun';

type ByName<T> = Readonly<Record<string, T>>;

/** What a step does, one time that it runs. */
export interface Reply {
  duration?: IntOrString;
  exitCode?: number;
  /** The message of a fault that is not the step's own, such as a lost pod. */
  error?: string;
  result?: ParameterValue;
  parameters?: ByName<ParameterValue>;
  /** The text of each. */
  artifacts?: ByName<string>;
  statusCode?: number;
  approve?: boolean;
  real?: boolean;
}

export interface Stub extends Reply {
  template?: string;
  step?: string;
  attempts?: readonly Reply[];
}

export interface TextPattern {
  contains?: string;
  matches?: string;
}

/** The whole text, or a pattern for it. */
export type ExpectedText = string | number | boolean | TextPattern;
export type ExpectedDuration = IntOrString | { atLeast?: IntOrString; atMost?: IntOrString };

/** The texts of a step's template that a test can look at, once their tags are filled in. */
export const STEP_TEXTS = ['image', 'source', 'manifest', 'url', 'body'] as const;

export interface ExpectedStep extends Partial<Record<(typeof STEP_TEXTS)[number], ExpectedText>> {
  phase?: NodePhase | typeof NOT_RUN;
  message?: ExpectedText;
  attempts?: number;
  elapsed?: ExpectedDuration;
  cached?: boolean;
  inputs?: ByName<ExpectedText>;
  outputs?: ByName<ExpectedText>;
  result?: ExpectedText;
  env?: ByName<ExpectedText>;
  command?: ExpectedText | readonly ExpectedText[];
}

export interface Expected {
  phase?: RunPhase;
  message?: ExpectedText;
  elapsed?: ExpectedDuration;
  outputs?: ByName<ExpectedText>;
  steps?: ByName<NonNullable<ExpectedStep['phase']> | ExpectedStep>;
  order?: readonly string[];
}

export interface TestSpec {
  files?: readonly string[];
  workflow?: string;
  entrypoint?: string;
  parameters?: ByName<ParameterValue>;
  startTime?: string;
  stopAfter?: IntOrString;
  terminateAfter?: IntOrString;
  stubs?: readonly Stub[];
  expect: Expected;
}

export interface WorkflowTest extends KubeObject {
  spec: TestSpec;
}

export function isWorkflowTest(value: unknown): boolean {
  return isRecord(value) && value.kind === TEST_KIND;
}
