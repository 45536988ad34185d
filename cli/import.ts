import { resolve } from 'node:path';
import { readConfig } from '@/controller/config/read';
import { importArchive } from '@/controller/start/import';
import { plural } from '@/lib/format/quantities';
import { harmless } from './terminal';

interface ImportFlags {
  readonly mode: 'attach' | 'cluster';
  readonly config: string;
  readonly namespace?: string;
  readonly dataDir: string;
  readonly output: 'text' | 'json';
}

export async function importCommand({ mode, config: file, namespace, dataDir, output }: ImportFlags): Promise<void> {
  const { config } = await readConfig(file, mode);
  const warn = (fields: object, message: string): void =>
    console.error(harmless([message, ...Object.values(fields)].join(': ')));
  const result = await importArchive({ mode, config, dataDir: resolve(dataDir), ownNamespace: namespace, warn });
  const { copied, known, unreadable, into } = result;
  const summary = `Copied ${plural(copied, 'run')} into ${into}; ${known} known already, ${unreadable} unreadable.`;
  console.log(output === 'json' ? JSON.stringify(result, null, 2) : summary);
  if (unreadable > 0) process.exitCode = 1;
}
