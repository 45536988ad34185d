// The columns of Argo's tables that Headway reads, for tests that run without Argo.
import type { ArgoWorkflow } from '@/lib/model/argo-status';

export interface TestDatabase {
  query(text: string, values?: string[]): Promise<unknown>;
}

export async function createArgoTables(database: TestDatabase, json: 'json' | 'jsonb'): Promise<void> {
  await database.query(`CREATE TABLE argo_archived_workflows (
    clustername varchar(64), instanceid varchar(64), uid varchar(128), namespace varchar(256), name varchar(256),
    finishedat timestamp, workflow ${json}, PRIMARY KEY (clustername, uid))`);
  await database.query(
    'CREATE TABLE offloads (clustername varchar(64), uid varchar(128), version varchar(64), nodes json)',
  );
}

/** A run of one step, as Argo leaves it. Its uid is its name. */
export function endedWorkflow(name: string, finishedAt = '2025-03-01T10:00:00Z', message?: string): ArgoWorkflow {
  const startedAt = '2025-03-01T09:00:00Z';
  const common = { phase: 'Failed', message, startedAt, finishedAt } as const;
  return {
    metadata: { namespace: 'test', name, uid: name, creationTimestamp: startedAt, labels: { team: 'data' } },
    spec: { entrypoint: 'main', templates: [{ name: 'main', suspend: {} }] },
    status: { ...common, nodes: { [name]: { ...common, id: name, name, type: 'Suspend', templateName: 'main' } } },
  };
}

/** `body` is what to store, if not the workflow itself. */
export async function archive(
  database: TestDatabase,
  workflow: ArgoWorkflow,
  { cluster, instance = '', body = JSON.stringify(workflow) }: { cluster: string; instance?: string; body?: string },
): Promise<void> {
  const { uid = '', namespace = '', name = '' } = workflow.metadata;
  const finished = workflow.status?.finishedAt?.replace('T', ' ').replace('Z', '') ?? '';
  await database.query('DELETE FROM argo_archived_workflows WHERE clustername = ? AND uid = ?', [cluster, uid]);
  const row = [cluster, instance, uid, namespace, name, finished, body];
  await database.query('INSERT INTO argo_archived_workflows VALUES (?, ?, ?, ?, ?, ?, ?)', row);
}
