import { createLocalRunner } from '../runner/local';
import { openHistory, staysInStore } from '../store/history';
import { openSqliteStore } from '../store/sqlite';
import type { Backend, Setup } from './backend';
import { createControllers } from './controllers';
import { prepareDataFolder } from './data-folder';

/** Objects in SQLite, and steps on this machine. */
export async function openLocal(setup: Setup): Promise<Backend> {
  const { config, clock, log } = setup;
  const dataDir = await prepareDataFolder(setup.dataDir);
  const store = await openSqliteStore(dataDir, { log, clock, keepsHistory: staysInStore(config.persistence) });
  const { runner, logs, runtime } = await createLocalRunner({
    dataDir,
    runtime: setup.runtime,
    objects: store.objects,
    log,
  });
  const { persistence, namespace = 'default', instanceID: instanceId } = config;
  const history = await openHistory({ store, runner, persistence, dataDir, namespace, instanceId, log });
  const controllers = createControllers(setup, store, runner);
  return {
    ports: { store, catalog: history.catalog, logs, runtime, insight: controllers.insight },
    health: controllers.health,
    start: () => controllers.start(),
    async close() {
      await controllers.stop();
      await runner.close();
      await history.close();
      await store.close();
    },
  };
}
