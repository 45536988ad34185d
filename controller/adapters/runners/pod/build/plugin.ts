// The pod of a plugin step. The plugins are Kubernetes' own kind of sidecar, so the kubelet restarts one that dies and
// ends them all with `main`. They need no shim, and so no look-up of their entrypoints.

import type { PodContainer } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import type { JsonObject } from '@/lib/model/json';
import { LABEL } from '@/lib/model/labels';
import { taskOf } from '../../plugin/task';
import { MAIN, type PodConfig, SHARED_DIR, TOKEN_DIR } from '../layout';
import { answering, type Drafted, helperContainer } from './answering';
import { draftSpec } from './draft';

const TOKENS_MOUNT = { name: 'plugin-tokens', mountPath: '/var/run/plugin-tokens' };
/** Many plugins are their container's first process and ignore SIGTERM, which would keep each pod for 30 s. */
const GRACE_SECONDS = 5;
/** As in Argo's agent pod. Plugins that set `runAsNonRoot` and name no user count on it. */
const PLUGIN_UID = 8737;
const POD_SECURITY: JsonObject = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };
const CONFINED: JsonObject = { allowPrivilegeEscalation: false, capabilities: { drop: ['ALL'] } };

interface Sidecar {
  readonly name: string;
  readonly container: PodContainer;
  /** Holds the token of the plugin's own service account, if it asks for one. */
  readonly tokenSecret?: string;
}

export interface FoundPlugins {
  readonly sidecars: readonly Sidecar[];
  /** A sentence for each that was left out. */
  readonly unusable: readonly string[];
}

function accountVolumeOf(index: number): string {
  return `plugin-account-${index}`;
}

/** It sees its own token and nothing else of ours. */
function mounted({ container, tokenSecret }: Sidecar, index: number): PodContainer {
  const volumeMounts = [
    ...(container.volumeMounts ?? []),
    { name: TOKENS_MOUNT.name, mountPath: SHARED_DIR, subPath: container.name, readOnly: true },
    ...(tokenSecret ? [{ name: accountVolumeOf(index), mountPath: TOKEN_DIR, readOnly: true }] : []),
  ];
  return { ...container, volumeMounts };
}

export function draftPlugin(written: Step, config: PodConfig, { sidecars, unusable }: FoundPlugins): Drafted {
  const { metadata, securityContext, volumes = [] } = written.template;
  const plugins = sidecars.map(({ name, container }) => ({
    name,
    url: `http://localhost:${container.ports?.[0]?.containerPort}`,
    tokenFile: `${TOKENS_MOUNT.mountPath}/${container.name}/token`,
  }));
  const task = { ...taskOf(written, plugins), unusable };
  const files = plugins.map(({ tokenFile }) => tokenFile);
  const withTokens = (container: PodContainer): PodContainer => ({ ...container, volumeMounts: [TOKENS_MOUNT] });
  const tokenMaker = withTokens(helperContainer(TOKENS_MOUNT.name, { verb: 'makeTokens', files }, config));
  const step = answering(written, withTokens(helperContainer(MAIN, { verb: 'plugin', task }, config)), {
    metadata: { ...metadata, labels: { [LABEL.component]: 'agent', ...metadata?.labels } },
    securityContext: securityContext ?? written.workflow.securityContext ?? POD_SECURITY,
    // Only `main` gets the token of the workflow's service account.
    automountServiceAccountToken: false,
    initContainers: [{ securityContext: CONFINED, ...tokenMaker }],
    sidecars: sidecars.map(mounted),
    volumes: [
      ...volumes,
      { name: TOKENS_MOUNT.name, emptyDir: {} },
      ...sidecars.flatMap(({ tokenSecret: secretName }, index) =>
        secretName ? { name: accountVolumeOf(index), secret: { secretName } } : [],
      ),
    ],
  });
  // They are drafted among `containers`, where a podSpecPatch that was written for Argo looks for them.
  const { containers, initContainers = [], ...spec } = draftSpec(step, config);
  const isPlugin = ({ name }: PodContainer): boolean => sidecars.some(({ container }) => container.name === name);
  const draft = {
    terminationGracePeriodSeconds: GRACE_SECONDS,
    ...spec,
    containers: containers.filter((each) => !isPlugin(each)),
    initContainers: [
      ...initContainers,
      ...containers.filter(isPlugin).map((each) => ({ ...each, restartPolicy: 'Always' })),
    ],
  };
  return { step, draft, podUser: PLUGIN_UID };
}
