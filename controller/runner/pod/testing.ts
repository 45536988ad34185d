// Steps and pods for this folder's tests.
import type { ArtifactRepository } from '@/lib/model/artifact';
import { LABEL } from '@/lib/model/labels';
import type { Template } from '@/lib/model/template';
import type { RunId, Step } from '../runner';
import { planForPod } from './artifacts';
import { draftSpec } from './build/draft';
import { buildPod, type PodParts } from './build/pod';
import type { Pod } from './kinds';
import type { PodConfig } from './layout';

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
