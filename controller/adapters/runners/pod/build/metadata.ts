import type { Step } from '@/controller/ports/runner';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import type { ObjectMeta, OwnerReference } from '@/lib/model/objects';
import { epochLabels, FINALIZER, ownerReferenceOf, POD_ANNOTATION } from '../identity';
import { MAIN, type PodConfig } from '../layout';
import { collectionNote } from '../pod-gc';
import { mainNamesOf } from './containers';

export function controllerReferenceOf(step: Step): OwnerReference {
  return { ...ownerReferenceOf(step), controller: true, blockOwnerDeletion: true };
}

/** The labels by which the runner finds a pod come last, so that a manifest cannot hide one. */
export function podMetadata(step: Step, config: PodConfig): ObjectMeta {
  const { attempt, template, workflow } = step;
  const labels = {
    ...workflow.podMetadata?.labels,
    ...template.metadata?.labels,
    ...epochLabels(attempt, config.instanceID),
    ...(step.inExitHandler && { [LABEL.onExit]: 'true' }),
    [LABEL.completed]: 'false',
  };
  const mains = mainNamesOf(template);
  const collect = collectionNote(workflow.podGC, labels, config);
  return {
    name: attempt.podName,
    namespace: attempt.run.namespace,
    labels,
    annotations: {
      [POD_ANNOTATION.defaultContainer]: mains.includes(MAIN) ? MAIN : (mains.at(-1) ?? MAIN),
      ...workflow.podMetadata?.annotations,
      ...template.metadata?.annotations,
      ...(collect && { [POD_ANNOTATION.collect]: collect }),
      [ANNOTATION.nodeName]: step.nodeName,
      [ANNOTATION.nodeId]: attempt.nodeId,
    },
    ownerReferences: [controllerReferenceOf(step)],
    finalizers: [FINALIZER],
  };
}

export function resultMetadata(step: Step, config: PodConfig): ObjectMeta {
  const { attempt } = step;
  return {
    name: attempt.nodeId,
    namespace: attempt.run.namespace,
    labels: epochLabels(attempt, config.instanceID),
    ownerReferences: [ownerReferenceOf(step)],
  };
}
