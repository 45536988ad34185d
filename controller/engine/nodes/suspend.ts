import { parseDurationMs } from '@/lib/language/duration';
import type { RunNode } from '@/lib/model/node';
import { type Outputs, parameterText } from '@/lib/model/template';
import { haltVerdict } from '../gate';
import type { Pass } from '../pass';
import { fillFor } from '../scope';
import { templateFor } from '../templates';
import { NodeFault, type Outcome } from '../types';

/** The outputs of a suspend step that is over: what nobody supplied takes its default. */
export function withSuppliedDefaults({ outputs }: RunNode): Outputs | undefined {
  const parameters = outputs?.parameters?.map((parameter) => {
    const value = parameter.value ?? parameter.valueFrom?.default ?? parameter.default;
    if (value == null) throw new NodeFault(`output parameter '${parameter.name}' has not been set and has no default`);
    return { ...parameter, value: parameterText(value), valueFrom: undefined };
  });
  return outputs && { ...outputs, parameters };
}

export function evaluateSuspend(pass: Pass, stored: RunNode): Outcome {
  const halted = haltVerdict(pass, stored);
  if (halted) return halted;
  const { suspend, outputs } = templateFor(pass.run, stored).template;
  const node = pass.update(stored.id, { outputs: stored.outputs ?? fillFor(pass, stored, outputs) });
  const duration = fillFor(pass, node, suspend?.duration);
  if (duration === undefined || duration === '') return { waits: [{ kind: 'person', reason: 'approval' }] };
  const sinceMs = node.waits?.find(({ kind }) => kind === 'timer')?.sinceMs ?? pass.nowMs;
  const untilMs = sinceMs + parseDurationMs(duration);
  if (pass.nowMs < untilMs) return { waits: [{ kind: 'timer', reason: 'suspend', untilMs }] };
  return { phase: 'Succeeded', outputs: withSuppliedDefaults(node) };
}
