// Fills a data folder with finished runs.
import { openDataFile } from '@/controller/adapters/sql/data-file';
import { sql } from '@/controller/adapters/sql/sql';
import { createdMeta, WORKFLOW_KIND } from '@/controller/adapters/store/rules';
import { Committer } from '@/controller/adapters/store/sqlite/committer';
import { SqliteMetadataSource } from '@/controller/adapters/store/sqlite/metadata-source';
import { RunTables } from '@/controller/adapters/store/sqlite/run-tables';
import { MIGRATIONS } from '@/controller/adapters/store/sqlite/schema';
import { silentLog } from '@/controller/base/log';
import type { NewRun } from '@/controller/ports/store';
import { atOnce } from '@/lib/base/work';
import { LABEL } from '@/lib/model/labels';
import { type RunNode, TOP } from '@/lib/model/node';
import { NodeTree } from '@/lib/model/tree';
import { oneStep } from './specs';

export const RUN_SPACING_MS = 10_000;
const TEMPLATES = ['nightly-report', 'ingest-orders', 'train-model', 'rebuild-index', 'send-invoices'];
/** The store itself would wait for the disk after each run. */
const RUNS_PER_COMMIT = 5000;

function runAt(index: number, nowMs: number): Required<NewRun> {
  const template = TEMPLATES[index % TEMPLATES.length] ?? '';
  const name = `${template}-${index.toString(36)}`;
  const failure = index % 11 === 0 && ({ phase: 'Failed', message: 'main: Error (exit code 1)' } as const);
  const finishedMs = nowMs + 1000 + ((index * 7919) % 9000);
  const status = { phase: 'Succeeded', ...failure, epoch: 0, startedMs: nowMs, finishedMs } as const;
  const node: RunNode = {
    ...status,
    id: name,
    name,
    displayName: name,
    type: 'Pod',
    parentId: TOP,
    role: 'child',
    index: 0,
  };
  const parameters = [
    { name: 'day', value: `day-${index}` },
    { name: 'region', value: `region-${index % 7}` },
  ];
  const labels = { team: `a${index % 20}`, [LABEL.workflowTemplate]: template, [LABEL.creator]: 'admin' };
  return {
    metadata: { namespace: `team-${index % 8}`, name, labels },
    spec: { workflowTemplateRef: { name: template }, arguments: { parameters } },
    frozen: { spec: { ...oneStep(), arguments: { parameters } } },
    status,
    nodes: NodeTree.of([node]),
  };
}

/** One run in four has lost its object, and is only in the history. A folder that has runs is left as it is. */
export function storeRuns(dataDir: string, count: number): void {
  const file = openDataFile(dataDir, 'headway', MIGRATIONS);
  const { database } = file;
  let nowMs = Date.now() - count * RUN_SPACING_MS;
  const tables = new RunTables(database, new Committer(database, silentLog));
  const source = new SqliteMetadataSource(database, { now: () => nowMs });
  for (let index = tables.findId(sql`TRUE LIMIT 1`) ? count : 0; index < count; ) {
    const end = Math.min(count, index + RUNS_PER_COMMIT);
    database.transaction(() => {
      for (; index < end; index++, nowMs += RUN_SPACING_MS) {
        const run = runAt(index, nowMs);
        const metadata = createdMeta(WORKFLOW_KIND, run.metadata, source, () => false);
        atOnce(tables.insert({ ...run, metadata }));
        if (index % 4 === 0) atOnce(tables.drop(metadata.uid, 'live'));
      }
    });
  }
  file.close();
}
