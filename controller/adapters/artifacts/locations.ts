// Pure: which artifacts a step has, and where each is. A run's status holds only the key of what is in its repository.
import { posix } from 'node:path';
import type { Step } from '@/controller/ports/runner';
import { scopeOf } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import type { Artifact, ArtifactLocation, ArtifactRepository, S3Location } from '@/lib/model/artifact';
import { sameData } from '@/lib/model/json';
import type { KeySelector } from '@/lib/model/objects';
import { publicFormOf } from '../outbound/request';

const DEFAULT_KEY_FORMAT = '{{workflow.name}}/{{pod.name}}';

/** A step's artifacts, each with its whole location. */
export interface ArtifactPlan {
  readonly inputs: readonly Artifact[];
  readonly outputs: readonly Artifact[];
  /** The logs to archive, by container. */
  readonly logs: ReadonlyMap<string, Artifact>;
}

export function hasLocation({ s3, git, http, raw }: ArtifactLocation): boolean {
  return Boolean(s3?.key || git || http || raw);
}

/** For messages: it holds no secret. */
export function describeLocation({ s3, git, http }: ArtifactLocation): string {
  if (s3) return s3.endpoint ? `s3://${s3.bucket}/${s3.key}` : `the key ${s3.key}`;
  return publicFormOf(http?.url ?? git?.repo ?? 'its data');
}

export function secretsOf({ s3, git, http }: ArtifactLocation): KeySelector[] {
  const login = http?.auth?.basicAuth;
  return [
    [s3?.accessKeySecret, s3?.secretKeySecret, s3?.sessionTokenSecret, s3?.caSecret],
    [git?.usernameSecret, git?.passwordSecret, git?.sshPrivateKeySecret],
    [login?.usernameSecret, login?.passwordSecret],
  ].flatMap((selectors) => selectors.filter((each) => each !== undefined));
}

function bucketOf(location: ArtifactRepository['s3']): S3Location {
  const { key: _key, keyFormat: _keyFormat, keyPrefix: _keyPrefix, ...bucket } = location ?? {};
  return bucket;
}

/** An artifact that has only a key is in the repository. */
export function withWholeLocation<T extends ArtifactLocation>(artifact: T, repository: ArtifactRepository): T {
  if (!artifact.s3 || (artifact.s3.endpoint && artifact.s3.bucket)) return artifact;
  return { ...artifact, s3: { ...bucketOf(repository.s3), key: artifact.s3.key } };
}

/** The reverse: the form in which an output is reported. */
export function withShortLocation(artifact: Artifact, repository: ArtifactRepository): Artifact {
  const isInRepository = artifact.s3 && sameData(bucketOf(artifact.s3), bucketOf(repository.s3));
  return isInRepository ? { ...artifact, s3: { key: artifact.s3?.key } } : artifact;
}

function fileNameOf({ name, path = name, archive }: Artifact): string {
  if (archive?.none) return posix.basename(path) || name;
  return `${name}.${archive?.zip ? 'zip' : 'tgz'}`;
}

export function planArtifacts({ template, workflow, variables }: Step, repository: ArtifactRepository): ArtifactPlan {
  const own = template.archiveLocation;
  const home: ArtifactRepository = own?.s3?.endpoint ? { s3: own.s3 } : repository;
  const keyFormat = repository.s3?.keyFormat || posix.join(repository.s3?.keyPrefix ?? '', DEFAULT_KEY_FORMAT);
  const prefix = (): string => own?.s3?.key || substitute(keyFormat, scopeOf(variables), { lenient: true });
  const placed = (artifact: Artifact, fileName = fileNameOf(artifact)): Artifact =>
    withWholeLocation(
      hasLocation(artifact) ? artifact : { ...artifact, s3: { ...artifact.s3, key: posix.join(prefix(), fileName) } },
      home,
    );
  const archivesLogs = repository.archiveLogs || (own?.archiveLogs ?? workflow.archiveLogs);
  const logged = archivesLogs ? (template.containerSet?.containers.map(({ name }) => name) ?? ['main']) : [];
  const hasPath = ({ path }: Artifact): boolean => Boolean(path);
  return {
    inputs: (template.inputs?.artifacts ?? []).filter(hasPath).map((each) => withWholeLocation(each, repository)),
    outputs: (template.outputs?.artifacts ?? []).filter(hasPath).map((each) => placed(each)),
    logs: new Map(logged.map((name) => [name, placed({ name: `${name}-logs`, archive: { none: {} } }, `${name}.log`)])),
  };
}

/** When an output is to be deleted: `OnWorkflowCompletion`, `OnWorkflowDeletion`, or anything else for never. */
export function collectionStrategyOf(artifact: Artifact, workflow: Step['workflow']): string | undefined {
  return artifact.artifactGC?.strategy || workflow.artifactGC?.strategy;
}
