import { join } from 'node:path';
import { load } from 'js-yaml';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { ObjectStore } from '@/controller/ports/store';
import { getOrInsert } from '@/lib/base/maps';
import { AS_KUBECTL } from '@/lib/language/yaml/scalars';
import type { Artifact, ArtifactRepository } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import { keptRepositoryOf, type RepositoryRef, repositoryInStatus } from '@/lib/model/artifact-repository-ref';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { isRecord, sameData } from '@/lib/model/json';
import { CONFIG_MAP } from '@/lib/model/kinds';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type RunHead, type RunStatus, specOf } from '@/lib/model/run';
import type { ArtifactAccess, Content, RepositoryChoice } from '../../ports/artifact-store';
import { safeName } from '../executor/files';
import { KeyReferences } from '../executor/references';
import { describeLocation, withWholeLocation } from './locations';
import { hasDriver } from './stores';
import { readArtifact } from './transfer';

const DEFAULT_CONFIG_MAP = 'artifact-repositories';
const DEFAULT_KEY_ANNOTATION = 'workflows.argoproj.io/default-artifact-repository';

export interface RepositoriesOptions {
  readonly objects: Pick<ObjectStore, 'get'>;
  /** From the config. */
  readonly artifactRepository?: ArtifactRepository;
  readonly formerArtifactRepositories?: readonly ArtifactRepository[];
  /** Without `allowPrivateNetworks`, only repositories may be on the server's own network. */
  readonly outbound?: OutboundSettings;
  /** In local mode: artifacts that have no repository are kept under it. */
  readonly dataDir?: string;
  /** On a cluster: searched for an `artifactRepositoryRef` after the workflow's own namespace. */
  readonly controllerNamespace?: string;
}

/** The server's way to artifacts: which repository a workflow uses, and what is stored there. */
export class Repositories implements RepositoryChoice {
  /** By namespace and reference, those under way: runs that start together share one. */
  private readonly searches = new Map<string, Promise<RepositoryRef>>();

  constructor(private readonly options: RepositoriesOptions) {}

  keptBy(status: RunStatus): ArtifactRepository | undefined {
    return this.options.dataDir ? repositoryInStatus(status) : keptRepositoryOf(status);
  }

  resolve(namespace: string, { artifactRepositoryRef: ref }: WorkflowSpec): Promise<RepositoryRef> {
    const key = JSON.stringify([namespace, ref]);
    return getOrInsert(this.searches, key, () => this.search(namespace, ref).finally(() => this.searches.delete(key)));
  }

  async of(namespace: string, workflow: WorkflowSpec): Promise<ArtifactRepository> {
    return (await this.resolve(namespace, workflow)).artifactRepository;
  }

  /** `repository` is trusted: its host may be reached, wherever that is. */
  access(namespace: string, repository: ArtifactRepository, signal?: AbortSignal): ArtifactAccess {
    const { objects, artifactRepository = {}, formerArtifactRepositories = [], outbound = {}, dataDir } = this.options;
    const references = new KeyReferences(objects, namespace);
    const configured = [artifactRepository, ...formerArtifactRepositories];
    const allowedHosts = [...(outbound.allowedHosts ?? []), ...[repository, ...configured].flatMap(hostOf)];
    return {
      secret: async (selector) => (await references.text('Secret', selector)) ?? '',
      outbound,
      bucketOutbound: { ...outbound, allowedHosts },
      folder: dataDir && join(dataDir, 'artifacts', safeName(namespace)),
      mayUseOwnIdentity: (settings) => configured.some((each) => isSameBucket(settings, each)),
      signal,
    };
  }

  /** An artifact of a run as it is stored or, with `path`, a part of a folder. NotFound if it is not there. */
  async open(
    run: RunHead,
    artifact: Artifact,
    options: { path?: string; signal?: AbortSignal } = {},
  ): Promise<Content> {
    const { namespace } = run.metadata;
    const kept = this.keptBy(run.status);
    // Whoever may edit a workflow may edit its status, so the repository in there earns no trust.
    const current = await this.of(namespace, specOf(run)).catch((error) => (kept ? {} : Promise.reject(error)));
    const location = withWholeLocation(artifact, kept ?? current);
    const content = await readArtifact(location, this.access(namespace, current, options.signal), options.path);
    if (content) return content;
    const missing = options.path ? `${options.path} in ${describeLocation(location)}` : describeLocation(location);
    throw new HeadwayError(
      'NotFound',
      `artifact "${artifact.name}": ${missing} does not exist; it may have been collected`,
    );
  }

  /** The one that the reference names, else the namespace's default, else the configured one. */
  private async search(own: string, ref: WorkflowSpec['artifactRepositoryRef']): Promise<RepositoryRef> {
    const { objects, artifactRepository = {}, controllerNamespace = own } = this.options;
    const name = ref?.configMap || DEFAULT_CONFIG_MAP;
    for (const namespace of ref ? new Set([own, controllerNamespace]) : [own]) {
      const configMap = await objects.get(CONFIG_MAP, { namespace, name }).catch((error) => {
        if (ref || !hasCode(error, 'Forbidden')) throw error;
      });
      const key = ref?.key || configMap?.metadata.annotations?.[DEFAULT_KEY_ANNOTATION];
      const text = key && configMap?.data?.[key];
      if (!text) continue;
      const found = parseRepository(text, `key "${key}" of ConfigMap "${name}"`);
      return { namespace, configMap: name, key, artifactRepository: found };
    }
    if (!ref) return { default: true, artifactRepository };
    throw new HeadwayError(
      'NotFound',
      `artifactRepositoryRef: there is no ConfigMap "${name}" with ${ref.key ? `the key "${ref.key}"` : 'a default key'}`,
    );
  }
}

function hostOf(repository: ArtifactRepository): string[] {
  const { endpoint, repoURL = endpoint } = storeOf(repository)?.settings ?? {};
  const url = typeof repoURL === 'string' && (repoURL.includes('://') ? repoURL : `http://${repoURL}`);
  return url && URL.canParse(url) ? [new URL(url).hostname] : [];
}

/** The role too, or a manifest could have the server assume any that it may. */
function isSameBucket(settings: object, repository: ArtifactRepository): boolean {
  const store = storeOf(repository);
  const isSame = (field: string): boolean => sameData(Reflect.get(settings, field) || '', store?.settings[field] || '');
  return store?.fields.bucket !== undefined && [...store.fields.bucket, 'endpoint', 'roleARN'].every(isSame);
}

export function parseRepository(text: string, where: string): ArtifactRepository {
  const repository = load(text, AS_KUBECTL);
  if (!isRecord(repository)) throw new HeadwayError('Invalid', `${where} is not an artifact repository`);
  const store = storeOf(repository);
  const known = ['archiveLogs', store?.fields.bucket && hasDriver(store.name) && store.name];
  const unsupported = Object.keys(repository).find((key) => !known.includes(key));
  if (unsupported) throw new HeadwayError('Unsupported', `${where}: ${unsupported} repositories are not supported`);
  return repository;
}
