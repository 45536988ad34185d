import { join } from 'node:path';
import { ArgoImport, type ImportCounts } from '@/controller/adapters/history/argo-import';
import { openSharedClient } from '@/controller/adapters/history/client';
import { CopiedHistory } from '@/controller/adapters/history/copies';
import { openHistoryFile } from '@/controller/adapters/history/sqlite-client';
import { connect, type KubeClient } from '@/controller/adapters/kubernetes/client';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { systemClock } from '@/controller/base/clock';
import { type Log, silentLog } from '@/controller/base/log';
import { HeadwayError } from '@/lib/model/errors';
import { argoDatabaseOf } from './argo-database';
import type { Setup } from './backend';
import { prepareDataFolder } from './data-folder';

interface ImportOptions extends Pick<Setup, 'mode' | 'config' | 'dataDir'> {
  /** Where the database's Secrets are, unless the config names a namespace. */
  readonly ownNamespace?: string;
  readonly warn: Log['warn'];
}

export type ImportResult = ImportCounts & { readonly into: string };

/** One pass over Argo's archive, into the history that a server with this mode, config and folder has. */
export async function importArchive(options: ImportOptions): Promise<ImportResult> {
  if (options.config.persistence?.archive === false)
    throw new HeadwayError('Invalid', 'the config turns the history off, with persistence.archive: false');
  const kube = await connect(undefined, options.ownNamespace);
  try {
    return await importThrough(kube, options);
  } finally {
    kube.close();
  }
}

async function importThrough(kube: KubeClient, { mode, config, dataDir, warn }: ImportOptions): Promise<ImportResult> {
  const { persistence, instanceID: instanceId, namespace } = config;
  const log = { ...silentLog, warn };
  const argo = argoDatabaseOf({ config, log }, kube);
  if (!argo) throw new HeadwayError('Invalid', "the config names no database; give Argo's own, with its persistence");
  let close = async (): Promise<void> => {};
  try {
    // Before anything is made.
    if (!(await argo.entries({ afterUid: '', sinceMs: systemClock.now(), size: 1 })))
      throw new HeadwayError('NotFound', "the database has no table argo_archived_workflows, so it is not Argo's");
    const access = { objects: kube, namespace: namespace ?? kube.namespace, log };
    const shared = await openSharedClient({ ...access, persistence, instanceId, isAttached: mode === 'attach' });
    const client = shared ?? openHistoryFile(await prepareDataFolder(dataDir));
    close = () => client.close();
    const live = new Set((await kube.list(WORKFLOW, { namespace })).items.map(({ metadata }) => metadata.uid));
    const parts = { argo, history: new CopiedHistory(client), liveAmong: async () => live, clock: systemClock, log };
    const counts = await new ArgoImport({ ...parts, archiveTtlMs: persistence?.archiveTTL }).copy();
    return { copied: 0, known: 0, unreadable: 0, ...counts, into: shared ? 'PostgreSQL' : join(dataDir, 'history.db') };
  } finally {
    await Promise.all([close(), argo.close()]);
  }
}
