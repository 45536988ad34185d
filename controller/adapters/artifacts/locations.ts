// Pure: which artifacts a step has, and where each is. A run's status holds only the key of what is in its repository.

import { posix } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import type { Step } from '@/controller/ports/runner';
import { scopeOf } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import type { Artifact, ArtifactLocation, ArtifactRepository } from '@/lib/model/artifact';
import {
  hasLocation,
  isKeyOnly,
  locatedAt,
  NO_REPOSITORY,
  type StoreRef,
  storeOf,
  wholeUrlOf,
} from '@/lib/model/artifact-location';
import { isRecord, sameData } from '@/lib/model/json';
import type { KeySelector } from '@/lib/model/objects';
import { redactUrl } from '../outbound/url';

const DEFAULT_KEY_FORMAT = '{{workflow.name}}/{{pod.name}}';

/** A step's artifacts, each with its whole location. */
export interface ArtifactPlan {
  readonly inputs: readonly Artifact[];
  readonly outputs: readonly Artifact[];
  /** The logs to archive, by container. */
  readonly logs: ReadonlyMap<string, Artifact>;
}

/** For messages: it holds no secret. */
export function describeLocation(location: ArtifactLocation): string {
  const store = storeOf(location);
  if (!store || store.name === 'raw') return 'its data';
  const { name, fields, settings, address = '' } = store;
  if (!fields.bucket || wholeUrlOf(store)) return redactUrl(address);
  if (typeof settings.repoURL === 'string') return `${address} at ${redactUrl(settings.repoURL)}`;
  return isKeyOnly(store)
    ? `the key ${address}`
    : `${name}://${String(settings[fields.bucket.at(-1) ?? ''])}/${address}`;
}

/** In every store, a field that refers to a Secret has a name that ends so. */
export function secretsOf(location: ArtifactLocation): KeySelector[] {
  const within = (settings: object): KeySelector[] =>
    Object.entries(settings).flatMap(([field, value]) => {
      if (!isRecord(value)) return [];
      return field.endsWith('Secret') ? [value as unknown as KeySelector] : within(value);
    });
  return within(storeOf(location)?.settings ?? {});
}

/** A repository or a location, without the fields that are about keys. */
function bucketOf(location: object): StoreRef {
  const { name, fields, settings } = storeOf(location) ?? NO_REPOSITORY;
  const aboutKeys = [fields.address, fields.keyFormat, 'keyPrefix'];
  return {
    name,
    fields,
    settings: Object.fromEntries(Object.entries(settings).filter(([field]) => !aboutKeys.includes(field))),
  };
}

/** An artifact that has only a key is in the repository. */
export function withWholeLocation<T extends ArtifactLocation>(artifact: T, repository: ArtifactRepository): T {
  const store = storeOf(artifact);
  return store && isKeyOnly(store) ? locatedAt(artifact, bucketOf(repository), store.address) : artifact;
}

/** The reverse: the form in which an output is reported. */
export function withShortLocation(artifact: Artifact, repository: ArtifactRepository): Artifact {
  const store = storeOf(artifact);
  const isInRepository = store && sameData(bucketOf(artifact), bucketOf(repository));
  return isInRepository ? locatedAt(artifact, { ...store, settings: {} }, store.address) : artifact;
}

function keyFormatOf(repository: ArtifactRepository): string {
  const { fields, settings } = storeOf(repository) ?? NO_REPOSITORY;
  const [format, prefix] = [settings[fields.keyFormat ?? ''], settings.keyPrefix].map((each) =>
    typeof each === 'string' ? each : '',
  );
  const repoUrl = String(settings.repoURL);
  const root = URL.canParse(repoUrl) ? percentDecode(new URL(repoUrl).pathname).replace(/\/*$/, '/') : '';
  return root + (format || posix.join(prefix ?? '', DEFAULT_KEY_FORMAT));
}

function fileNameOf({ name, path = name, archive }: Artifact): string {
  if (archive?.none) return posix.basename(path) || name;
  return `${name}.${archive?.zip ? 'zip' : 'tgz'}`;
}

export function planArtifacts({ template, workflow, variables }: Step, repository: ArtifactRepository): ArtifactPlan {
  const own = template.archiveLocation;
  const ownStore = storeOf(own)?.fields.bucket && storeOf(own);
  const home = own && ownStore && !isKeyOnly(ownStore) ? own : repository;
  const prefix = (): string =>
    ownStore?.address || substitute(keyFormatOf(repository), scopeOf(variables), { lenient: true });
  const placed = (artifact: Artifact, fileName = fileNameOf(artifact)): Artifact => {
    if (hasLocation(artifact)) return withWholeLocation(artifact, home);
    if (ownStore && wholeUrlOf(ownStore))
      return locatedAt(artifact, ownStore, `${prefix()}/${encodeURIComponent(fileName)}`);
    return withWholeLocation(
      locatedAt(artifact, storeOf(artifact) ?? NO_REPOSITORY, posix.join(prefix(), fileName)),
      home,
    );
  };
  const archivesLogs = repository.archiveLogs || (own?.archiveLogs ?? workflow.archiveLogs);
  const logged = archivesLogs ? (template.containerSet?.containers.map(({ name }) => name) ?? ['main']) : [];
  const hasPath = ({ path }: Artifact): boolean => Boolean(path);
  return {
    inputs: (template.inputs?.artifacts ?? []).filter(hasPath).map((each) => withWholeLocation(each, repository)),
    outputs: (template.outputs?.artifacts ?? []).filter(hasPath).map((each) => placed(each)),
    logs: new Map(logged.map((name) => [name, placed({ name: `${name}-logs`, archive: { none: {} } }, `${name}.log`)])),
  };
}
