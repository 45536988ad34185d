import { isHistoryInStore } from '@/controller/adapters/history';
import { createLocalRunner } from '@/controller/adapters/runners/local';
import { openSqliteStore } from '@/controller/adapters/store/sqlite';
import type { Backend, Setup } from './backend';
import { createControllers } from './controllers';
import { prepareDataFolder } from './data-folder';
import { openRecords } from './records';
import { stepSettingsOf } from './step-settings';

/** Objects in SQLite, and steps on this machine. */
export async function openLocal(setup: Setup): Promise<Backend> {
  const { config, clock, log } = setup;
  const dataDir = await prepareDataFolder(setup.dataDir);
  const store = await openSqliteStore(dataDir, { log, clock, keepsHistory: isHistoryInStore(config.persistence) });
  const { runner, files, logs, artifacts, consent } = await createLocalRunner({
    ...stepSettingsOf(config),
    dataDir,
    runtime: setup.runtime,
    store,
    log,
  });
  const records = await openRecords(setup, { store, files, namespace: config.namespace ?? 'default' });
  const { allRuns, attention, metrics, dataFolder, sessions, lockDatabase } = records;
  const controllers = createControllers(setup, store, runner, records, { logs, artifacts });
  return {
    ports: {
      store,
      allRuns,
      attention,
      metrics,
      logs,
      artifacts,
      consent,
      dataFolder,
      insight: controllers.insight,
      lockDatabase,
    },
    health: controllers.health,
    sessions,
    async start() {
      await records.start();
      await controllers.start();
    },
    async close() {
      await controllers.stop();
      await records.close();
      await runner.close();
      await store.close();
    },
  };
}
