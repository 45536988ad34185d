import type { Clock } from '@/controller/base/clock';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { Step, StepReport } from '@/controller/ports/runner';
import type { KeyReferences } from '../../executor/references';

export type ServerStepOutcome = Pick<StepReport, 'phase' | 'message' | 'outputs'>;

export interface ServerStepContext {
  readonly references: KeyReferences;
  readonly outbound: OutboundSettings;
  readonly clock: Clock;
  readonly signal: AbortSignal;
}

/** A rejection ends the step in Error. With `step.mustExist`, a restart of the server interrupted an earlier call. */
export type RunServerStep = (step: Step, context: ServerStepContext) => Promise<ServerStepOutcome>;
