// What the shim is to do in each of a pod's containers.

import type { ArtifactPlan } from '@/controller/adapters/artifacts/locations';
import { withoutFinalNewline } from '@/controller/adapters/executor/parameters';
import type { PodContainer, PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import { parseDurationMs } from '@/lib/language/duration';
import { HeadwayError } from '@/lib/model/errors';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import { type ContainerSet, isQuery, type Parameter, parameterText } from '@/lib/model/template';
import type { ResourceJob } from '../helper/job';
import { ownerReferenceOf } from '../identity';
import { MAIN, MESSAGE_PATH, type PodConfig, SHARED_DIR, TOKEN_DIR, WAIT } from '../layout';
import type { ShimSpec } from '../shim-protocol';
import { mainNamesOf, SCRIPT_PATH } from './containers';
import { resultMetadata } from './metadata';
import type { Saving } from './transfers';

/** The kubelet keeps this much of one termination message, and shares the total out among a pod's containers. */
const MESSAGE_BYTES = 4096;
const POD_MESSAGE_BYTES = 12 * 1024;

export function bareSpec({ name, terminationMessagePath }: PodContainer): ShimSpec {
  return { dir: SHARED_DIR, name, messagePath: terminationMessagePath ?? MESSAGE_PATH };
}

export function shimOptionsOf(
  name: string,
  step: Step,
  pod: PodSpec,
  plan: ArtifactPlan,
  saving: Saving,
): Partial<ShimSpec> {
  const { script, containerSet } = step.template;
  const mains = mainNamesOf(step.template);
  if (!mains.includes(name)) {
    return { endsWith: mains, graceSeconds: pod.terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS };
  }
  const outputs = {
    after: mains.filter((other) => other !== name),
    result: step.captureResult,
    parameters: parameterFiles(step),
    copies: saving.copies,
  };
  return {
    ...(containerSet && memberOptionsOf(name, containerSet)),
    script: script?.source ? { path: SCRIPT_PATH, source: script.source } : undefined,
    keepLog: plan.logs.has(name) || undefined,
    outputs: name === MAIN ? outputs : undefined,
  };
}

export function reportOptionsOf(step: Step, pod: PodSpec, config: PodConfig): ShimSpec['report'] {
  const count = pod.containers.length + (pod.initContainers?.length ?? 0);
  return {
    containers: pod.containers.map(({ name }) => name).filter((name) => name !== WAIT),
    credentialsDir: TOKEN_DIR,
    metadata: resultMetadata(step, config),
    messageLimit: Math.min(MESSAGE_BYTES, Math.floor(POD_MESSAGE_BYTES / count)),
  };
}

function memberOptionsOf(name: string, { containers, retryStrategy }: ContainerSet): Partial<ShimSpec> {
  const after = containers.find((member) => member.name === name)?.dependencies;
  if (!retryStrategy) return { after };
  const retries = Number(retryStrategy.retries ?? 0);
  if (!Number.isSafeInteger(retries) || retries < 0) {
    throw new HeadwayError('Invalid', `containerSet.retryStrategy.retries is "${retryStrategy.retries}", not a count`);
  }
  return { after, retries, retryDelayMs: Math.ceil(parseDurationMs(retryStrategy.duration || 0)) };
}

function parameterFiles(step: Step): NonNullable<ShimSpec['outputs']>['parameters'] {
  return (step.template.outputs?.parameters ?? []).flatMap((parameter, index) => {
    const { path = isQuery(parameter) ? queryFile(index) : '', default: fallback } = parameter.valueFrom ?? {};
    const text = fallback == null ? undefined : withoutFinalNewline(parameterText(fallback));
    return path ? [{ name: parameter.name, path, default: text }] : [];
  });
}

/** Whether the pod has to report the parameter's value. */
export function comesFromPod(parameter: Parameter): boolean {
  return Boolean(parameter.valueFrom?.path) || isQuery(parameter);
}

/** The helper answers a query in a file, which the shim reads as it would any output. */
function queryFile(index: number): string {
  return `${SHARED_DIR}/ctr/${MAIN}/output-${index}`;
}

export function resourceJobOf(step: Step): ResourceJob | undefined {
  const { resource, inputs, outputs } = step.template;
  if (!resource) return undefined;
  const source = resource.manifestFrom?.artifact.name;
  const manifestFile = inputs?.artifacts?.find(({ name }) => name === source)?.path;
  if (source && !manifestFile) {
    throw new HeadwayError('Invalid', `manifestFrom names "${source}", which is not an input artifact with a path`);
  }
  return {
    verb: 'resource',
    resource: { ...resource, manifestFrom: undefined },
    manifestFile,
    owner: ownerReferenceOf(step),
    outputs: (outputs?.parameters ?? []).flatMap((parameter, index) =>
      isQuery(parameter) ? [{ parameter, file: queryFile(index) }] : [],
    ),
  };
}
