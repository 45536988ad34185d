// Who made an object, and who last acted on it, in Argo's labels. Values from the client are discarded.
import { keepingRecords, LABEL } from '@/lib/model/labels';
import type { ObjectMeta, StringMap } from '@/lib/model/objects';
import type { Caller } from '../auth/access';
import type { Context } from './context';

const MAX_LABEL_VALUE_LENGTH = 63;
const CREATOR_LABELS = [LABEL.creator, LABEL.creatorEmail, LABEL.creatorUsername];
const ACTOR_LABELS = [LABEL.actor, LABEL.actorEmail, LABEL.actorUsername, LABEL.action];

function labelValue(text: string): string {
  const plain = text.replace(/[^-\w.]/g, '-');
  return plain.slice(-MAX_LABEL_VALUE_LENGTH).replace(/^[-_.]+|[-_.]+$/g, '');
}

function identity({ name, email, profile }: Caller, role: 'creator' | 'actor'): StringMap {
  const { sub = name.replace('@', '.at.'), preferred_username: username } = profile?.claims ?? {};
  return {
    [LABEL[role]]: labelValue(sub),
    ...(email && { [LABEL[`${role}Email`]]: labelValue(email.replace('@', '.at.')) }),
    ...(username && { [LABEL[`${role}Username`]]: labelValue(username) }),
  };
}

function filterLabels({ labels }: ObjectMeta, keeps: (key: string) => boolean): StringMap {
  return Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => keeps(key)));
}

/** The metadata of a new object. What a store or a controller once wrote, as in `kubectl get -o yaml`, is left out. */
export function createdBy({ config, caller }: Context, metadata: ObjectMeta): ObjectMeta {
  const { name, generateName, namespace, annotations, ownerReferences, finalizers } = metadata;
  const stale: string[] = [...CREATOR_LABELS, ...ACTOR_LABELS, LABEL.phase, LABEL.completed, LABEL.archivingStatus];
  const labels = {
    ...filterLabels(metadata, (key) => !stale.includes(key)),
    ...identity(caller, 'creator'),
    ...(config.instanceID && { [LABEL.instanceId]: config.instanceID }),
  };
  return { name, generateName, namespace, labels, annotations, ownerReferences, finalizers };
}

export function actedOnBy<Meta extends ObjectMeta>(caller: Caller, action: string, metadata: Meta): Meta {
  const stale: string[] = ACTOR_LABELS;
  const labels = {
    ...filterLabels(metadata, (key) => !stale.includes(key)),
    ...identity(caller, 'actor'),
    [LABEL.action]: action,
  };
  return { ...metadata, labels };
}

/** The metadata of a replacement, which cannot change who made the object or whose it is to run. */
export function replacedBy(caller: Caller, stored: ObjectMeta, wanted: ObjectMeta): ObjectMeta {
  const fixed: string[] = [...CREATOR_LABELS, LABEL.instanceId];
  const labels = {
    ...filterLabels(wanted, (key) => !fixed.includes(key)),
    ...filterLabels(stored, (key) => fixed.includes(key)),
  };
  return actedOnBy(caller, 'Update', { ...wanted, labels, annotations: keepingRecords(stored, wanted) });
}

/** Labels hold only the last action; the log holds them all. */
export function audit({ log, caller }: Context, action: string, kind: string, metadata: ObjectMeta): void {
  log.info({ actor: caller.name, action, kind, namespace: metadata.namespace, name: metadata.name }, 'audit');
}
