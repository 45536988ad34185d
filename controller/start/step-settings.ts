import type { LocalRunnerOptions } from '@/controller/adapters/runners/local/services';
import type { Config } from '@/controller/config/schema';

/** What the config says of steps on this machine. */
export function stepSettingsOf({ artifactRepository, images, outbound, local }: Config): Partial<LocalRunnerOptions> {
  return { artifactRepository, images, outbound, ...local };
}
