import { join } from 'node:path';
import { load } from 'js-yaml';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { ObjectStore } from '@/controller/ports/store';
import { AS_KUBECTL } from '@/lib/language/yaml/scalars';
import type { Artifact, ArtifactRepository } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { isRecord, sameData } from '@/lib/model/json';
import { CONFIG_MAP } from '@/lib/model/kinds';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { type RunHead, specOf } from '@/lib/model/run';
import type { ArtifactAccess, Content } from '../../ports/artifact-store';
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
  /** Without `allowPrivateNetworks`, only repositories may be on the server's own network. */
  readonly outbound?: OutboundSettings;
  /** In local mode: artifacts that have no repository are kept under it. */
  readonly dataDir?: string;
  /** On a cluster: searched for an `artifactRepositoryRef` after the workflow's own namespace. */
  readonly controllerNamespace?: string;
}

/** The server's way to artifacts: which repository a workflow uses, and what is stored there. */
export class Repositories {
  constructor(private readonly options: RepositoriesOptions) {}

  /** The one that `artifactRepositoryRef` names, else the namespace's default, else the configured one. It may be empty. */
  async of(namespace: string, { artifactRepositoryRef: ref }: WorkflowSpec): Promise<ArtifactRepository> {
    const { objects, artifactRepository = {}, controllerNamespace = namespace } = this.options;
    const name = ref?.configMap || DEFAULT_CONFIG_MAP;
    for (const where of ref ? new Set([namespace, controllerNamespace]) : [namespace]) {
      const configMap = await objects.get(CONFIG_MAP, { namespace: where, name }).catch((error) => {
        if (ref || !hasCode(error, 'Forbidden')) throw error;
      });
      const key = ref?.key || configMap?.metadata.annotations?.[DEFAULT_KEY_ANNOTATION];
      const text = key && configMap?.data?.[key];
      if (text) return parseRepository(text, `key "${key}" of ConfigMap "${name}"`);
    }
    if (!ref) return artifactRepository;
    throw new HeadwayError(
      'NotFound',
      `artifactRepositoryRef: there is no ConfigMap "${name}" with ${ref.key ? `the key "${ref.key}"` : 'a default key'}`,
    );
  }

  access(namespace: string, repository: ArtifactRepository, signal?: AbortSignal): ArtifactAccess {
    const { objects, artifactRepository, outbound = {}, dataDir } = this.options;
    const references = new KeyReferences(objects, namespace);
    const configured = storeOf(artifactRepository);
    const { endpoint } = storeOf(repository)?.settings ?? {};
    const url = typeof endpoint === 'string' && (endpoint.includes('://') ? endpoint : `http://${endpoint}`);
    const repositoryHosts = url && URL.canParse(url) ? [new URL(url).hostname] : [];
    return {
      secret: async (selector) => (await references.text('Secret', selector)) ?? '',
      outbound,
      bucketOutbound: { ...outbound, allowedHosts: [...(outbound.allowedHosts ?? []), ...repositoryHosts] },
      folder: dataDir && join(dataDir, 'artifacts', safeName(namespace)),
      mayUseOwnIdentity: (settings) =>
        configured?.fields.bucket?.every((field) =>
          sameData(Reflect.get(settings, field), configured.settings[field]),
        ) ?? false,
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
    const repository = await this.of(namespace, specOf(run));
    const location = withWholeLocation(artifact, repository);
    const content = await readArtifact(location, this.access(namespace, repository, options.signal), options.path);
    if (content) return content;
    const missing = options.path ? `${options.path} in ${describeLocation(location)}` : describeLocation(location);
    throw new HeadwayError(
      'NotFound',
      `artifact "${artifact.name}": ${missing} does not exist; it may have been collected`,
    );
  }
}

function parseRepository(text: string, where: string): ArtifactRepository {
  const repository = load(text, AS_KUBECTL);
  if (!isRecord(repository)) throw new HeadwayError('Invalid', `${where} is not an artifact repository`);
  const store = storeOf(repository);
  const known = ['archiveLogs', store?.fields.bucket && hasDriver(store.name) && store.name];
  const unsupported = Object.keys(repository).find((key) => !known.includes(key));
  if (unsupported) throw new HeadwayError('Unsupported', `${where}: ${unsupported} repositories are not supported`);
  return repository;
}
