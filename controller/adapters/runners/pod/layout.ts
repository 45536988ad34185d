// Names and paths inside a step's pod. Where Argo has one, it is Argo's, because manifests refer to them.
import type { Config } from '@/controller/config/schema';
import type { Attempt } from '@/controller/ports/runner';

export type PodConfig = Pick<
  Config,
  | 'executor'
  | 'executorPlugins'
  | 'mainContainer'
  | 'images'
  | 'initlessPod'
  | 'instanceID'
  | 'artifactRepository'
  | 'podGCDeleteDelayDuration'
  | 'resourceRateLimit'
>;

export const MAIN = 'main';
export const INIT = 'init';
export const WAIT = 'wait';

/** Where things are in our image. scripts/image.ts puts them there. */
export const IMAGE = {
  shim: '/usr/local/bin/headway-shim',
  node: '/usr/local/bin/node',
  home: '/opt/headway',
} as const;

export const SHARED_DIR = '/var/run/argo';
export const SCRIPT_DIR = '/argo/staging';
export const TOKEN_DIR = '/var/run/secrets/kubernetes.io/serviceaccount';
export const MESSAGE_PATH = '/dev/termination-log';

/** It names the attempt, since a late request to make it may reach a later pod of the same name. */
export function stopFileOf({ run, epoch }: Attempt): string {
  return `${SHARED_DIR}/stop-${run.uid}-${epoch}`;
}

export function executorImageOf(config: PodConfig): string {
  return config.executor?.image ?? 'headway:dev';
}
