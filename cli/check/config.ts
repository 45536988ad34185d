import type { KubeClient } from '@/controller/adapters/kubernetes/client';
import { parseConfig, type ReadConfig, readConfig } from '@/controller/config/read';
import type { Config } from '@/controller/config/schema';
import { hasCode } from '@/lib/model/errors';
import { CONFIG_MAP } from '@/lib/model/kinds';
import type { ObjectKey } from '@/lib/model/objects';
import type { Findings } from './finding';

/** A config with errors gives the defaults, so that the other checks can go on. */
export async function checkConfig(client: KubeClient, source: string | ObjectKey, findings: Findings): Promise<Config> {
  const subject = typeof source === 'string' ? source : `ConfigMap ${source.namespace}/${source.name}`;
  const withoutPlace = (line: string): string => line.replace(/^.*?: (error|warning): /, '');
  const read = async (): Promise<ReadConfig> => {
    if (typeof source === 'string') return readConfig(source, 'cluster');
    const configMap = await client.get(CONFIG_MAP, source);
    if (configMap) return parseConfig(JSON.stringify(configMap), subject, 'cluster');
    return { config: {}, warnings: ['it does not exist, so the defaults are assumed'] };
  };
  try {
    const { config = {}, warnings = [] } = (await findings.reading(subject, read())) ?? {};
    for (const line of warnings) findings.warning(subject, withoutPlace(line));
    return config;
  } catch (error) {
    if (!hasCode(error, 'Invalid')) throw error;
    for (const line of error.message.split('\n')) findings.error(subject, withoutPlace(line));
    return {};
  }
}
