import { randomBytes } from 'node:crypto';
import type { Mode } from '@/controller/config/mode';
import type { Config } from '@/controller/config/schema';
import type { Settings } from '@/controller/engine/types';

/** What the engine needs of the config. Each call draws a new random seed. */
export function engineSettings({ mode, config }: { mode: Mode; config: Config }): Settings {
  return {
    mode,
    randomSeed: randomBytes(32).toString('hex'),
    workflowDefaults: config.workflowDefaults,
    templateReferencing: config.workflowRestrictions?.templateReferencing,
    parallelism: config.parallelism,
    namespaceParallelism: config.namespaceParallelism,
  };
}
