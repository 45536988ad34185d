import type { Config } from '@/controller/config/schema';
import type { Settings } from '@/controller/engine/types';
import type { RuntimeChoice } from '@/controller/start/choices';

export interface TestFlags {
  readonly parameter?: string[];
  readonly junit?: string;
  readonly config?: string;
  readonly runtime: RuntimeChoice;
  readonly output: 'text' | 'json';
}

export async function configOf({ config: file }: TestFlags): Promise<Config> {
  if (!file) return {};
  const { readConfig } = await import('@/controller/config/read');
  // Steps that run for real do so here.
  const { config, warnings } = await readConfig(file, 'cluster', ['local']);
  for (const warning of warnings) console.error(warning);
  return config;
}

/** As on a cluster, so that nothing is refused for what this machine lacks. */
export function settingsOf({ workflowDefaults, workflowRestrictions }: Config): Settings {
  return { mode: 'cluster', workflowDefaults, templateReferencing: workflowRestrictions?.templateReferencing };
}
