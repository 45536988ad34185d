import type { Clock } from '@/controller/base/clock';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { Step, StepReport } from '@/controller/ports/runner';
import type { StepHold } from '@/lib/model/waits';
import type { KeyReferences } from '../../executor/references';

/** With its quotes escaped twice on the way out of a pod, an answer still has to fit in one object of Kubernetes. */
export const MAX_ANSWER_BYTES = 750_000;

export type ServerStepOutcome = Pick<StepReport, 'phase' | 'message' | 'outputs'>;

export interface ServerStepContext {
  readonly references: KeyReferences;
  readonly outbound: OutboundSettings;
  readonly clock: Clock;
  readonly signal: AbortSignal;
  /** Says what the step waits for. */
  readonly hold: (hold: StepHold) => void;
}

/** A rejection ends the step in Error. With `step.mustExist`, a restart of the server interrupted an earlier call. */
export type RunServerStep = (step: Step, context: ServerStepContext) => Promise<ServerStepOutcome>;

/** What a file in `templates` exports. The file is named after its type of template. */
export interface ServerStepModule {
  readonly run: RunServerStep;
  /** It mostly waits, perhaps for other steps, so it takes none of the server's slots. */
  readonly onlyWaits?: boolean;
}
