// Steps and pods for this folder's tests.

import type { Pod } from '@/controller/adapters/kubernetes/pod-kinds';
import { planForPod } from '@/controller/adapters/runners/pod/artifacts';
import { draftSpec } from '@/controller/adapters/runners/pod/build/draft';
import { buildPod, type PodParts } from '@/controller/adapters/runners/pod/build/pod';
import type { PodConfig } from '@/controller/adapters/runners/pod/layout';
import type { RunId, Step } from '@/controller/ports/runner';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { LABEL } from '@/lib/model/labels';
import type { Template } from '@/lib/model/template';

const SAMPLE_RUN: RunId = { namespace: 'team', name: 'wf', uid: 'run-1' };

export interface StepOptions extends Partial<Omit<Step, 'attempt'>> {
  readonly run?: RunId;
  readonly name?: string;
  readonly epoch?: number;
}

export function stepOf(
  template: Template,
  { run = SAMPLE_RUN, name = 'a', epoch = 0, ...rest }: StepOptions = {},
): Step {
  const podName = `${run.name}-pod-${name}`;
  return {
    attempt: { run, nodeId: `${run.name}-${name}`, epoch, podName },
    nodeName: `${run.name}.${name}`,
    template,
    workflow: {},
    workflowLabels: { [LABEL.phase]: 'Running' },
    variables: { 'workflow.name': run.name, 'pod.name': podName },
    captureResult: false,
    inExitHandler: false,
    avoidHosts: [],
    mustExist: false,
    ...rest,
  };
}

export function shell(script: string, more: Template = {}): Template {
  return { ...more, container: { image: 'busybox', command: ['sh', '-c', script], ...more.container } };
}

export function podOf(step: Step, config: PodConfig = {}, more: Partial<PodParts> = {}): Pod {
  const repository: ArtifactRepository = config.artifactRepository ?? {};
  const parts = { step, config, repository, draft: draftSpec(step, config), artifacts: planForPod(step, repository) };
  return buildPod({ ...parts, entrypoints: new Map(Object.entries(config.images ?? {})), ...more });
}
