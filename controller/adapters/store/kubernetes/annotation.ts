// The annotation that carries our journal, and the checksum (`seal`) that ties it to the Argo status it was written
// with.

import * as z from 'zod';
import { sha256 } from '@/controller/base/digest';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import type { ObjectMeta } from '@/lib/model/objects';
import { JOURNAL, type Journal } from './journal';

const STATE_ANNOTATION = 'headway.dev/state';
const ALL_ANNOTATIONS_BYTES = 256 * 1024;
const POINTERS_BYTES = 16 * 1024;
const MAX_TAIL_LENGTH = 48 * 1024;

const STATE = z.object({ version: z.literal(1), name: z.string(), seal: z.string(), journal: JOURNAL });

/**
 * `undefined` if the annotation is missing, malformed, or was copied from another run with the rest of its metadata.
 */
export function readState({ name, annotations }: ObjectMeta): { seal: string; journal: Journal } | undefined {
  try {
    const state = STATE.parse(JSON.parse(annotations?.[STATE_ANNOTATION] ?? ''));
    return state.name === name ? state : undefined;
  } catch {
    return undefined;
  }
}

export function withState(workflow: ArgoWorkflow, { id, segments, entries, tail, retired }: Journal): ArgoWorkflow {
  const { metadata } = workflow;
  const journal = { id, segments, entries, retired, tail };
  const state = JSON.stringify({ version: 1, name: metadata.name, seal: statusChecksum(workflow), journal });
  return {
    ...workflow,
    metadata: { ...metadata, annotations: { ...metadata.annotations, [STATE_ANNOTATION]: state } },
  };
}

export function withoutState<M extends ObjectMeta>(metadata: M): M {
  const { [STATE_ANNOTATION]: _, ...annotations } = metadata.annotations ?? {};
  return { ...metadata, annotations: Object.keys(annotations).length > 0 ? annotations : undefined };
}

export function keepingState<M extends ObjectMeta>(metadata: M, stored: ObjectMeta): M {
  const state = stored.annotations?.[STATE_ANNOTATION];
  return state ? { ...metadata, annotations: { ...metadata.annotations, [STATE_ANNOTATION]: state } } : metadata;
}

export function roomForTail({ annotations = {} }: ObjectMeta): number {
  const usedBytes = Buffer.byteLength(JSON.stringify(annotations));
  return Math.min(MAX_TAIL_LENGTH, ALL_ANNOTATIONS_BYTES - POINTERS_BYTES - usedBytes);
}

export function stateBytes({ tail }: Journal): number {
  return tail.length + POINTERS_BYTES;
}

/**
 * Differs once somebody else has edited the status, as Argo's controller and its CLI do. It leaves out what the API
 * server may prune or reorder.
 */
export function statusChecksum({ status }: ArgoWorkflow): string {
  const { phase, startedAt, nodes, compressedNodes, offloadNodeStatusVersion } = status ?? {};
  const facts = Object.entries(nodes ?? {}).map(([id, node]) => {
    const supplied = node.type === 'Suspend' ? node.outputs?.parameters?.map(({ value }) => value) : undefined;
    return JSON.stringify([id, node.phase, supplied ?? []]);
  });
  const text = [phase, startedAt, compressedNodes, offloadNodeStatusVersion, ...facts.sort()].join('\n');
  return sha256(text, 16, 'base64url');
}
