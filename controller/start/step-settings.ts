import type { LocalRunnerOptions } from '@/controller/adapters/runners/local/services';
import type { Config } from '@/controller/config/schema';

/** What the config says of steps on this machine. */
export function stepSettingsOf(config: Config): Partial<LocalRunnerOptions> {
  const { artifactRepository, formerArtifactRepositories, images, outbound, local } = config;
  return { artifactRepository, formerArtifactRepositories, images, outbound, ...local };
}
