import type { Mount } from '@/controller/adapters/executor/mounts';
import type { FinalRunPhase } from '@/lib/model/phases';
import type { StepHold } from '@/lib/model/waits';
import type { Environment } from '../environment';
import type { AttemptFolder } from '../layout';
import type { Plan, PlannedContainer } from '../plan';
import type { Command } from '../supervisor/supervised';

export type RuntimeKind = 'container' | 'sandbox' | 'process';

/** One attempt, as a runtime sees it. */
export interface Site {
  readonly folder: AttemptFolder;
  readonly plan: Plan;
  readonly hostname: string;
}

/** One container, with everything in it resolved. */
export interface Unit extends Site {
  readonly container: PlannedContainer;
  readonly command: readonly string[];
  readonly args: readonly string[];
  /** The path of a script's source, which becomes the last argument. */
  readonly script?: string;
  readonly environment: Environment;
  readonly mounts: readonly Mount[];
  /** The paths that its outputs are read from. */
  readonly outputPaths: readonly string[];
  /** It reads our standard input. */
  readonly input?: 'terminal' | 'pipe';
}

export interface StepVerdict {
  readonly phase: FinalRunPhase;
  readonly message?: string;
}

export interface ContainerFailure {
  readonly exitCode: number;
  /** The start of the container's log. */
  readonly output: string;
}

/** A way to run a step's containers. It turns each into a command; the supervisor runs that. */
export interface LocalRuntime {
  readonly kind: RuntimeKind;
  /** The fields of a container that it honours besides those that every runtime does. */
  readonly honours: readonly string[];
  /** Whether a step has a file system of its own, in which things can be mounted. */
  readonly canMount: boolean;
  /** What the user should know of how this step runs. */
  caveats(plan: Plan): string[];
  /** Gets ready for an attempt's containers, before its folder is made. Gives warnings. */
  open?(site: Site, hold: (hold: StepHold) => void, signal: AbortSignal): Promise<string[]>;
  /** `round` is above zero when a set's container is run again. */
  command(unit: Unit, round: number): Promise<Command>;
  /** Runs `argv` beside a running container, for a probe. */
  commandBeside(unit: Unit, argv: readonly string[]): Promise<Command>;
  signal?(folder: AttemptFolder, container: string, signal: NodeJS.Signals): Promise<boolean>;
  /** Where later steps reach the step. Without this method, at the loopback address. */
  address?(site: Site, signal: AbortSignal): Promise<string>;
  /** Where this server reaches a port of the step. Without this method, at the loopback address. */
  reach?(site: Site, port: number): Promise<{ host: string; port: number }>;
  /** Where a path of a container that has ended can be read. */
  locate(site: Site, container: PlannedContainer, mounts: readonly Mount[], path: string): Promise<string | undefined>;
  /** Says more than the exit code, if the fault was not the command's own. */
  explain(site: Site, container: PlannedContainer, failure: ContainerFailure): Promise<StepVerdict | undefined>;
  /** Removes what it keeps outside the attempt's folder. */
  close?(folder: AttemptFolder): Promise<void>;
}

export function exitMessage(exitCode: number, reason = 'Error'): string {
  return `${reason} (exit code ${exitCode})`;
}
