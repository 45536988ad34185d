// What is particular to the pods of data and plugin steps, whose helper says how they stand.

import type { ContainerStatus, Pod } from '@/controller/adapters/kubernetes/pod-kinds';
import type { StepReport } from '@/controller/ports/runner';
import { hasEnded } from '@/lib/model/phases';
import type { Outputs } from '@/lib/model/template';
import { ANSWER } from '../helper/answer';
import { MAIN } from '../layout';
import type { ShimReport } from '../shim-protocol';
import { listOf, parseRecord, statusOf } from './container-facts';
import type { DetailedHold } from './holds';
import type { PodVerdict } from './verdict';

/** The kubelet's backoff makes this about three minutes. */
const MAX_RESTARTS = 5;

type Answer = Pick<StepReport, 'phase' | 'message' | 'outputs'>;

/** Nothing if the helper did not get to the end. */
export function answerOf(shim: ShimReport | undefined, ofPod: Outputs | undefined): Answer | undefined {
  const text = listOf(shim?.outputs?.parameters).find(({ name }) => name === ANSWER.name)?.value;
  const answer = parseRecord<Answer>(text);
  if (!answer || !hasEnded(answer.phase)) return undefined;
  return { phase: answer.phase, message: answer.message, outputs: { ...ofPod, ...answer.outputs } };
}

/** The kubelet does not start `main` while a plugin exits at once, so the helper cannot tell of it. */
function crashingBeforeMain(pod: Pod | undefined): ContainerStatus | undefined {
  if (!statusOf(pod, MAIN)?.state?.waiting) return undefined;
  return pod?.status?.initContainerStatuses?.find(({ restartCount }) => restartCount);
}

export function crashingPluginOf(pod: Pod | undefined): PodVerdict | undefined {
  const { name, restartCount = 0 } = crashingBeforeMain(pod) ?? {};
  if (restartCount < MAX_RESTARTS) return undefined;
  return { phase: 'Failed', message: `the plugin's container ${name} exited ${restartCount} times as it started` };
}

export function pluginHoldOf(pod: Pod | undefined, shim: ShimReport | undefined): DetailedHold | undefined {
  const { kind, detail } = parseRecord<DetailedHold>(shim?.hold) ?? {};
  if (kind === 'plugin' || kind === 'pluginTask') return { kind, detail: String(detail) };
  const crashing = crashingBeforeMain(pod);
  const limit = `the step fails after ${MAX_RESTARTS} restarts`;
  return crashing && { kind: 'plugin', detail: `its container ${crashing.name} exits as it starts; ${limit}` };
}
