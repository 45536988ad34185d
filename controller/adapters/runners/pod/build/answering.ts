// A data or plugin step is given a pod as a container step is, with our helper for its container.

import type { PodContainer, PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import type { Template } from '@/lib/model/template';
import { ANSWER } from '../helper/answer';
import type { HelperJob } from '../helper/job';
import type { PodConfig } from '../layout';
import { executorContainer, HELPER_COMMAND, jobVariables } from './executor';

export interface Drafted {
  /** The step that the pod is built from. */
  readonly step: Step;
  readonly draft: PodSpec;
  /** The pod's uid, unless the manifest or the platform gives one. */
  readonly podUser?: number;
}

export function helperContainer(name: string, job: HelperJob, config: PodConfig): PodContainer {
  const executor = executorContainer(name, config);
  return {
    ...executor,
    command: HELPER_COMMAND,
    env: [...(executor.env ?? []), ...jobVariables(job)],
  };
}

/** `more` goes over the step's own template. */
export function answering(step: Step, container: PodContainer, more: Template = {}): Step {
  return {
    ...step,
    captureResult: false,
    template: {
      ...step.template,
      container,
      outputs: { parameters: [{ name: ANSWER.name, valueFrom: { path: ANSWER.path, default: '' } }] },
      ...more,
    },
  };
}
