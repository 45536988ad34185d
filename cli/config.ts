import type { Config } from '@/controller/config/schema';

/** For a command that runs steps here. Its warnings are printed. */
export async function localConfig(file: string | undefined): Promise<Config> {
  if (!file) return {};
  const { config, warnings } = await (await import('@/controller/config/read')).readConfig(file, 'local');
  for (const warning of warnings) console.error(warning);
  return config;
}
