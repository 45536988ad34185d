import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Mode } from './mode';
import { parseConfig, type ReadConfig, readConfig } from './read';

/** Reads a config file, or a folder that has a file for each key of a ConfigMap, as Kubernetes mounts one. */
export async function readConfigPath(path: string | undefined, mode: Mode): Promise<ReadConfig> {
  // If it cannot be listed, readConfig says why.
  const names = path === undefined ? undefined : await readdir(path).catch(() => undefined);
  if (path === undefined || !names) return readConfig(path, mode);
  const data: Record<string, string> = {};
  // The kubelet keeps its own entries, such as `..data`, beside the keys.
  for (const name of names.filter((each) => !each.startsWith('.'))) {
    data[name] = await readFile(join(path, name), 'utf8').catch((error) => {
      throw new HeadwayError('Invalid', `cannot read the config file ${join(path, name)}: ${messageOf(error)}`);
    });
  }
  return parseConfig(JSON.stringify({ kind: 'ConfigMap', data }), path, mode);
}
