import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import type { Log } from '@/controller/base/log';
import { readSource } from '@/controller/config/source';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { isRecord, messageOf } from '@/lib/model/json';
import { CONFIG_MAP } from '@/lib/model/kinds';

export const ARGO_CONFIG_MAP = 'workflow-controller-configmap';

/** Beside Argo, the repository in its own config is trusted as if it were in ours. */
export async function argoRepositoriesOf(client: KubeClient, log: Log): Promise<ArtifactRepository[]> {
  const configMap = await client
    .get(CONFIG_MAP, { namespace: client.namespace, name: ARGO_CONFIG_MAP })
    .catch((error) =>
      log.warn({ error: messageOf(error) }, "Argo's config cannot be read for its artifact repository"),
    );
  const settings = configMap && readSource(JSON.stringify(configMap)).settings;
  return isRecord(settings) && isRecord(settings.artifactRepository) ? [settings.artifactRepository] : [];
}
