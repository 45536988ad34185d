// How a run is laid out in rows. Nothing here checks a version or notifies a listener.

import { sameData } from '@/lib/model/json';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { RunNode } from '@/lib/model/node';
import type { ObjectKey } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import type { Run, RunPatch } from '@/lib/model/run';
import { summarize } from '@/lib/model/summary';
import { NodeTree } from '@/lib/model/tree';
import { corruptError, type Database } from '../../sql/database';
import { indexColumns } from '../../sql/run-index';
import { assignments, insertion, type Sql, type SqlRow, sql } from '../../sql/sql';

const PARTS = ['spec', 'frozen'] as const;

/** A run with what it takes to change its rows. */
export interface RunRecord {
  readonly id: number;
  readonly run: Run;
  /** Its row of `run_index`, which most writes leave as it is. */
  readonly indexed: SqlRow;
}

export function liveAt({ namespace, name }: ObjectKey): Sql {
  return sql`name = ${name} AND namespace = ${namespace} AND live = 1`;
}

export class RunTables {
  constructor(private readonly database: Database) {}

  /** `where` is a condition on `run_index`. */
  findId(where: Sql): number | undefined {
    return this.database.first<{ run_id: number }>(sql`SELECT run_id FROM run_index WHERE ${where}`)?.run_id;
  }

  read(id: number): RunRecord {
    const head = this.database.first(sql`
      SELECT metadata, status,
        (SELECT body FROM run_parts WHERE run_id = id AND part = 'spec') AS spec,
        (SELECT body FROM run_parts WHERE run_id = id AND part = 'frozen') AS frozen
      FROM runs WHERE id = ${id}`);
    const run: Run = {
      metadata: this.parse(head?.metadata),
      spec: this.parse(head?.spec),
      frozen: this.parse(head?.frozen),
      status: this.parse(head?.status),
      nodes: NodeTree.of(this.nodes(sql`SELECT body FROM nodes WHERE run_id = ${id}`)),
    };
    return { id, run, indexed: indexColumns(summarize(run)) };
  }

  retiredNodes(id: number): RunNode[] {
    return this.nodes(sql`SELECT body FROM retired_nodes WHERE run_id = ${id} ORDER BY sequence`);
  }

  insert(run: Run): RunRecord {
    const { database } = this;
    const { head, indexed } = columnsOf(run);
    database.run(sql`INSERT INTO runs ${insertion(head)}`);
    const id = Number(database.first(sql`SELECT last_insert_rowid() AS id`)?.id);
    const kept = Number(hasEnded(run.status.phase));
    database.run(sql`INSERT INTO run_index ${insertion({ ...indexed, run_id: id, live: 1, kept })}`);
    for (const part of PARTS) this.putPart(id, part, run);
    for (const node of run.nodes.all()) this.putNode(id, node);
    return { id, run, indexed };
  }

  update(record: RunRecord, { before, after, changedIds, retired }: RunPatch): RunRecord {
    const { database } = this;
    const { id } = record;
    const { head, indexed } = columnsOf(after);
    database.run(sql`UPDATE runs SET ${assignments(head)} WHERE id = ${id}`);
    if (!sameData(indexed, record.indexed)) {
      const { position: _, uid = null, ...changing } = indexed;
      const ended = hasEnded(after.status.phase);
      const columns = ended === hasEnded(before.status.phase) ? changing : { ...changing, kept: Number(ended) };
      database.run(sql`UPDATE run_index SET ${assignments(columns)} WHERE uid = ${uid}`);
    }
    for (const part of PARTS) if (after[part] !== before[part]) this.putPart(id, part, after);
    for (const node of retired) {
      database.run(sql`INSERT INTO retired_nodes (run_id, body) VALUES (${id}, ${stringifyJson(node)})`);
    }
    for (const nodeId of new Set([...changedIds, ...retired.map((node) => node.id)])) {
      const node = after.nodes.get(nodeId);
      if (node) this.putNode(id, node);
      else database.run(sql`DELETE FROM nodes WHERE run_id = ${id} AND id = ${nodeId}`);
    }
    return { id, run: after, indexed };
  }

  /** Takes the run out of the live ones or out of the history, and deletes its rows once it is in neither. */
  drop(uid: string, from: 'live' | 'kept'): void {
    this.database.run(sql`UPDATE run_index SET ${assignments({ [from]: 0 })} WHERE uid = ${uid}`);
    const id = this.findId(sql`uid = ${uid} AND live = 0 AND kept = 0`);
    if (id === undefined) return;
    this.database.run(sql`DELETE FROM run_index WHERE uid = ${uid}`);
    this.database.run(sql`DELETE FROM runs WHERE id = ${id}`);
  }

  private putPart(id: number, part: (typeof PARTS)[number], run: Run): void {
    this.database.run(sql`
      INSERT INTO run_parts (run_id, part, body) VALUES (${id}, ${part}, ${stringifyJson(run[part])})
      ON CONFLICT DO UPDATE SET body = excluded.body`);
  }

  private putNode(id: number, node: RunNode): void {
    this.database.run(sql`
      INSERT INTO nodes (run_id, id, body) VALUES (${id}, ${node.id}, ${stringifyJson(node)})
      ON CONFLICT DO UPDATE SET body = excluded.body`);
  }

  private nodes(query: Sql): RunNode[] {
    return this.database.all(query).map(({ body }) => this.parse(body));
  }

  private parse<T>(text: unknown): T {
    try {
      return parseJson(typeof text === 'string' ? text : '');
    } catch {
      throw corruptError(this.database.path, 'a part of a run is missing or unreadable');
    }
  }
}

function columnsOf(run: Run): { head: SqlRow; indexed: SqlRow } {
  const summary = summarize(run);
  return {
    head: {
      summary: JSON.stringify(summary),
      metadata: JSON.stringify(run.metadata),
      status: JSON.stringify(run.status),
    },
    indexed: indexColumns(summary),
  };
}
