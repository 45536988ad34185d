// Settings that are well formed and do nothing. Each is warned of, so that Argo's own ConfigMap can be given as it is.

import type { Fault, Path } from '@/lib/language/fault';
import { databaseFaults } from './database-faults';
import type { Mode } from './mode';
import type { Config } from './schema';

/** By the path of the map that holds them. */
const ARGO_ONLY_KEYS: Readonly<Record<string, readonly string[]>> = {
  '': [
    'artifactDrivers',
    'disableAgentPodCreation',
    'failedPodRestart',
    'initialDelay',
    'kubeConfig',
    'metricsConfig',
    'navColor',
    'podGCGracePeriodSeconds',
    'podSpecLogStrategy',
    'resourceRateLimit',
    'telemetryConfig',
    'workflowEvents',
  ],
  executor: ['args', 'name', 'volumeMounts'],
  persistence: ['archiveLabelSelector', 'nodeStatusOffLoad', 'reconnectionConfig', 'skipMigration'],
  'persistence.connectionPool': ['maxIdleConns'],
  synchronization: ['lockTableName', 'reconnectionConfig', 'semaphoreLimitCacheSeconds'],
  'synchronization.connectionPool': ['maxIdleConns'],
  'synchronization.mysql': ['tableName'],
  'synchronization.postgresql': ['tableName'],
  sso: ['issuerAlias', 'rbac', 'userInfoPath', 'insecureSkipVerify', 'rootCA'],
  workflowDefaults: ['apiVersion', 'kind', 'status'],
};

const OF_CLUSTER_MODE = [
  'executor',
  'initlessPod',
  'leaderElection',
  'mainContainer',
  'nodeEvents',
  'podGCDeleteDelayDuration',
] as const;

const UNUSED_IN: Readonly<Record<Mode, readonly (keyof Config)[]>> = {
  local: [...OF_CLUSTER_MODE, 'doctor'],
  cluster: ['doctor', 'local'],
  attach: [...OF_CLUSTER_MODE, 'images', 'local', 'namespaceParallelism', 'parallelism', 'retentionPolicy'],
};

export function isArgoOnly(holder: Path, key: string): boolean {
  return ARGO_ONLY_KEYS[holder.join('.')]?.includes(key) ?? false;
}

export function argoOnlyWarning(path: Path): Fault {
  return { severity: 'warning', path, message: "this setting of Argo's has no effect here" };
}

export function modeWarnings(config: Config, mode: Mode): Fault[] {
  const unused = UNUSED_IN[mode]
    .filter((key) => config[key] !== undefined)
    .map((key): Fault => ({ severity: 'warning', path: [key], message: `this has no effect in ${mode} mode` }));
  unused.push(...databaseFaults(config, mode));
  const lacksAddress = mode !== 'local' && config.notifications?.length && !config.server?.publicUrl && !config.sso;
  const message = "links in messages lead to the server's own address; set server.publicUrl to the one that people use";
  return lacksAddress ? [...unused, { severity: 'warning', path: ['notifications'], message }] : unused;
}
