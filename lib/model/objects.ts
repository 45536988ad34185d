export type StringMap = Readonly<Record<string, string>>;

/** With a uid it names one run, even if a later run has taken its name. */
export interface RunKey extends ObjectKey {
  readonly uid?: string;
}

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface ObjectMeta {
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string;
  deletionTimestamp?: string;
  labels?: StringMap;
  annotations?: StringMap;
  ownerReferences?: readonly OwnerReference[];
  finalizers?: readonly string[];
}

/** Metadata once a store has taken the object. A cluster-scoped object has the empty namespace. */
export interface StoredMeta extends ObjectMeta {
  name: string;
  namespace: string;
  uid: string;
  resourceVersion: string;
  creationTimestamp: string;
}

/** Any Kubernetes-style object. Fields that its type does not list are kept as they came. */
export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
}

export type Stored<T extends KubeObject> = T & { metadata: StoredMeta };

export interface ObjectKey {
  namespace: string;
  name: string;
}

export interface ConfigMap extends KubeObject {
  data?: StringMap;
  binaryData?: StringMap;
}

export interface Secret extends KubeObject {
  /** Base64. */
  data?: StringMap;
  stringData?: StringMap;
}

export interface KeySelector {
  name: string;
  key: string;
  optional?: boolean;
}

export function keyText({ namespace, name }: ObjectKey): string {
  return `${namespace}/${name}`;
}

export function parseKey(text: string): ObjectKey {
  const slash = text.indexOf('/');
  return { namespace: text.slice(0, slash), name: text.slice(slash + 1) };
}
