// What passes between the controller and the shim. shim/spec.go and shim/report.go are the other side.
import type { Artifact } from '@/lib/model/artifact';
import type { ObjectMeta } from '@/lib/model/objects';
import type { EnvVar } from '@/lib/model/pod';

export const SHIM_VARIABLE = 'HEADWAY_SHIM';
export const MESSAGE_PREFIX = 'headway:';
/** The command did not get to run. */
export const EXIT_TROUBLE = 64;
export const EXIT_KILLED = 137;
export const EXIT_TERMINATED = 143;

/** Linux takes no variable over 128 KiB, and a character has up to three bytes. */
const PART_CHARACTERS = 40_000;

export interface Copy {
  readonly from: string;
  readonly to: string;
  readonly onVolume: boolean;
}

export interface ShimSpec {
  readonly dir: string;
  readonly name: string;
  readonly messagePath: string;
  readonly stopFile?: string;
  readonly args?: readonly string[];
  readonly script?: { readonly path: string; readonly source: string };
  readonly after?: readonly string[];
  readonly retries?: number;
  readonly retryDelayMs?: number;
  readonly endsWith?: readonly string[];
  readonly graceSeconds?: number;
  readonly keepLog?: boolean;
  readonly inputs?: readonly string[];
  readonly outputs?: {
    readonly after: readonly string[];
    readonly result: boolean;
    readonly parameters: readonly { readonly name: string; readonly path: string; readonly default?: string }[];
    readonly copies: readonly Copy[];
  };
  readonly report?: {
    readonly containers: readonly string[];
    readonly credentialsDir: string;
    readonly metadata: ObjectMeta;
    readonly messageLimit: number;
  };
}

export interface ShimState {
  readonly startedMs?: number;
  readonly finishedMs?: number;
  readonly exitCode?: number;
  readonly message?: string;
  /** The pod was told to end before the command had. */
  readonly signalled?: boolean;
}

export interface ShimOutputs {
  readonly parameters?: readonly { readonly name: string; readonly value?: string }[];
  readonly artifacts?: readonly Artifact[];
  readonly result?: string;
  /** Why they are not all there. */
  readonly trouble?: string;
}

export interface ShimReport {
  /** Absent when Argo's executor reports. */
  readonly containers?: Readonly<Record<string, ShimState>>;
  readonly progress?: string;
  /** What our helper says that it waits for, as JSON. */
  readonly hold?: string;
  /** Only in the last report. */
  readonly outputs?: ShimOutputs;
}

/** JSON in numbered variables. It has no `$`, which the kubelet would expand, and no character that a cut could halve. */
export function toVariables(prefix: string, value: object): EnvVar[] {
  const text = JSON.stringify(value).replace(
    /[$\ud800-\udfff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  return Array.from({ length: Math.ceil(text.length / PART_CHARACTERS) }, (_, index) => ({
    name: `${prefix}_${index}`,
    value: text.slice(index * PART_CHARACTERS, (index + 1) * PART_CHARACTERS),
  }));
}

export function fromVariables(prefix: string, environment: Readonly<Record<string, string | undefined>>): unknown {
  let text = '';
  for (let index = 0; environment[`${prefix}_${index}`] !== undefined; index++) {
    text += environment[`${prefix}_${index}`];
  }
  return JSON.parse(text);
}
