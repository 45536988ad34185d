// Settings that are well formed and do nothing. Each is warned of, so that Argo's own ConfigMap can be given as it is.

import type { Fault, Path } from '@/lib/language/fault';
import { databaseFaults } from './database-faults';
import type { Mode } from './mode';
import type { Config } from './schema';
import { ssoWarnings } from './sso';

/** By the path of the map that holds them. */
const ARGO_ONLY_KEYS: Readonly<Record<string, readonly string[]>> = {
  '': [
    'artifactDrivers',
    'failedPodRestart',
    'initialDelay',
    'metricsConfig',
    'navColor',
    'podGCGracePeriodSeconds',
    'podSpecLogStrategy',
    'telemetryConfig',
  ],
  executor: [
    'args',
    'command',
    'lifecycle',
    'livenessProbe',
    'name',
    'ports',
    'readinessProbe',
    'resizePolicy',
    'restartPolicy',
    'startupProbe',
    'stdin',
    'stdinOnce',
    'terminationMessagePath',
    'terminationMessagePolicy',
    'tty',
    'volumeDevices',
    'workingDir',
  ],
  nodeEvents: ['sendAsPod'],
  persistence: ['archiveLabelSelector', 'nodeStatusOffLoad', 'reconnectionConfig', 'skipMigration'],
  'persistence.connectionPool': ['maxIdleConns'],
  synchronization: ['lockTableName', 'reconnectionConfig', 'semaphoreLimitCacheSeconds'],
  'synchronization.connectionPool': ['maxIdleConns'],
  'synchronization.mysql': ['tableName'],
  'synchronization.postgresql': ['tableName'],
  workflowDefaults: ['apiVersion', 'kind', 'status'],
};

const OF_CLUSTER_MODE = [
  'executor',
  'executorPlugins',
  'initlessPod',
  'leaderElection',
  'mainContainer',
  'nodeEvents',
  'podGCDeleteDelayDuration',
  'resourceRateLimit',
  'workflowEvents',
] as const;

const UNUSED_IN: Readonly<Record<Mode, readonly (keyof Config)[]>> = {
  local: [...OF_CLUSTER_MODE, 'doctor'],
  cluster: ['doctor', 'local'],
  attach: [...OF_CLUSTER_MODE, 'images', 'local', 'namespaceParallelism', 'parallelism', 'retentionPolicy'],
};

export function argoOnlyKeysAt(holder: Path): readonly string[] {
  return ARGO_ONLY_KEYS[holder.join('.')] ?? [];
}

/** Steps cannot run with Argo's executor, and Argo's ConfigMap often names it. */
export function executorImageWarnings({ executor }: Config): Fault[] {
  if (!/(^|\/)[\w-]*argoexec[\w-]*([:@][^/]*)?$/.test(executor?.image ?? '')) return [];
  const message = "this is Argo's executor, so it is not used; name Headway's image here";
  return [{ severity: 'warning', path: ['executor', 'image'], message }];
}

export function argoOnlyWarning(path: Path): Fault {
  return { severity: 'warning', path, message: "this setting of Argo's has no effect here" };
}

export function modeWarnings(config: Config, mode: Mode, alsoUsed: readonly (keyof Config)[]): Fault[] {
  const unused = UNUSED_IN[mode]
    .filter((key) => config[key] !== undefined && !alsoUsed.includes(key))
    .map((key): Fault => ({ severity: 'warning', path: [key], message: `this has no effect in ${mode} mode` }))
    .concat(ssoWarnings(config.sso), databaseFaults(config, mode));
  const lacksAddress =
    mode !== 'local' && config.notifications?.length && !config.server?.publicUrl && !config.sso?.redirectUrl;
  const message = "links in messages lead to the server's own address; set server.publicUrl to the one that people use";
  return lacksAddress ? [...unused, { severity: 'warning', path: ['notifications'], message }] : unused;
}
