// Names and paths inside a step's pod. Where Argo has one, it is Argo's, because manifests refer to them.
import type { Config } from '../../config/schema';

export type PodConfig = Pick<
  Config,
  | 'executor'
  | 'mainContainer'
  | 'images'
  | 'initlessPod'
  | 'instanceID'
  | 'artifactRepository'
  | 'podGCDeleteDelayDuration'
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

export function executorImageOf(config: PodConfig): string {
  return config.executor?.image ?? 'headway:dev';
}
