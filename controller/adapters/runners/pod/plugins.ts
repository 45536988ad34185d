// Finds the executor plugins of a step: those of its workflow's spec, or else those of ConfigMaps.

import { load } from 'js-yaml';
import type { Step } from '@/controller/ports/runner';
import { AS_KUBECTL } from '@/lib/language/yaml/scalars';
import { HeadwayError } from '@/lib/model/errors';
import { isRecord, messageOf } from '@/lib/model/json';
import { CONFIG_MAP } from '@/lib/model/kinds';
import { LABEL } from '@/lib/model/labels';
import type { ExecutorPlugin } from '@/lib/model/manifest';
import type { StringMap } from '@/lib/model/objects';
import { missingPluginFields } from '@/lib/model/plugins';
import type { PodContainer } from '../../kubernetes/pod-kinds';
import type { FoundPlugins } from './build/plugin';
import type { PodContext } from './context';

/** Of a plugin's ConfigMap, and of its service account. */
const SUFFIX = '-executor-plugin';

interface Declared {
  readonly plugins: readonly ExecutorPlugin[];
  readonly unusable: readonly string[];
}

function sidecarIn(data: StringMap = {}): ExecutorPlugin['spec']['sidecar'] {
  const container = load(data['sidecar.container'] ?? '', AS_KUBECTL);
  if (!isRecord(container)) throw new Error('sidecar.container is not a map');
  const missing = missingPluginFields(container);
  if (missing.length > 0) throw new Error(`sidecar.container needs ${missing.join(', ')}`);
  return { container, automountServiceAccountToken: data['sidecar.automountServiceAccountToken'] === 'true' };
}

/** Of two with one name, that of the workflow's namespace counts. A broken one does not cost the others. */
async function fromConfigMaps({ client, log }: PodContext, workflowNamespace: string): Promise<Declared> {
  const labelSelector = `${LABEL.configMapType}=ExecutorPlugin`;
  const namespaces = [...new Set([client.namespace, workflowNamespace])];
  const lists = await Promise.all(namespaces.map((namespace) => client.list(CONFIG_MAP, { namespace, labelSelector })));
  const byName = new Map(lists.flatMap(({ items }) => items).map((each) => [each.metadata.name, each]));
  const plugins: ExecutorPlugin[] = [];
  const unusable: string[] = [];
  for (const {
    metadata: { namespace, name },
    data,
  } of byName.values()) {
    try {
      const own = name.endsWith(SUFFIX) ? name.slice(0, -SUFFIX.length) : name;
      plugins.push({ metadata: { name: own }, spec: { sidecar: sidecarIn(data) } });
    } catch (error) {
      // The rest of a YAML error quotes the ConfigMap, which the workflow's readers may have no right to.
      const [fault] = messageOf(error).split('\n');
      log.warn({ namespace, name, error: fault }, 'an executor plugin is left out');
      unusable.push(`ConfigMap ${namespace}/${name} was left out: ${fault}`);
    }
  }
  return { plugins, unusable };
}

async function declaredFor(context: PodContext, { attempt, workflow }: Step): Promise<Declared> {
  const settings = context.config.executorPlugins ?? {};
  const { executorPlugins: plugins = [] } = workflow;
  const setting = plugins.length > 0 ? 'fromWorkflows' : 'fromConfigMaps';
  if (!settings[setting]) {
    throw new HeadwayError('Invalid', `these plugins are switched off: set executorPlugins.${setting} in the config`);
  }
  return plugins.length > 0 ? { plugins, unusable: [] } : fromConfigMaps(context, attempt.run.namespace);
}

/** The plugins share one pod. */
function refuseClashes(plugins: readonly ExecutorPlugin[]): void {
  const owners = new Map<string, string>();
  for (const { metadata, spec } of plugins) {
    const { name, ports } = spec.sidecar.container;
    for (const claim of [`the container name ${name}`, `the port ${ports?.[0]?.containerPort}`]) {
      const owner = owners.get(claim);
      if (owner) throw new HeadwayError('Invalid', `the plugins ${owner} and ${metadata.name} both have ${claim}`);
      owners.set(claim, metadata.name);
    }
  }
}

/** Throws Invalid if there is none. */
export async function findPlugins(
  context: PodContext,
  step: Step,
  tokenSecretOf: (account: string) => Promise<string | undefined>,
): Promise<FoundPlugins> {
  const { plugins, unusable } = await declaredFor(context, step);
  if (plugins.length === 0) {
    const where = [...new Set([step.attempt.run.namespace, context.client.namespace])].join(' or ');
    throw new HeadwayError(
      'Invalid',
      [`there is no executor plugin in the namespace ${where}`, ...unusable].join('; '),
    );
  }
  refuseClashes(plugins);
  const sidecars = plugins.map(async ({ metadata: { name }, spec: { sidecar } }) => ({
    name,
    container: sidecar.container as PodContainer,
    tokenSecret: sidecar.automountServiceAccountToken ? await tokenSecretOf(name + SUFFIX) : undefined,
  }));
  return { sidecars: await Promise.all(sidecars), unusable };
}
