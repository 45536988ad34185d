import type { DeleteOptions, ObjectEvent, ObjectStore } from '@/controller/ports/store';
import { Emitter, type Unsubscribe } from '@/lib/base/emitter';
import { getOrInsert } from '@/lib/base/maps';
import { parseJson, stringifyJson } from '@/lib/model/json-text';
import type { Kind } from '@/lib/model/kinds';
import type { KubeObject, ObjectKey, Stored } from '@/lib/model/objects';
import { matchesSelector, parseSelector } from '@/lib/model/selectors';
import { type Sql, sql } from '../../sql/sql';
import {
  applyUpdate,
  createdMeta,
  deletingMeta,
  isFinalized,
  normalized,
  notFound,
  scopedKey,
  statusOf,
} from '../rules';
import type { Commit } from './committer';
import type { StoreParts } from './parts';

/** As in `CronWorkflow.argoproj.io`: with the group, and without the version. */
function kindKey({ apiVersion = '', kind = '' }: Pick<KubeObject, 'apiVersion' | 'kind'>): string {
  return [kind, ...apiVersion.split('/').slice(0, -1)].join('.');
}

export class SqliteObjects implements ObjectStore {
  private readonly emitters = new Map<string, Emitter<ObjectEvent<KubeObject>>>();

  constructor(private readonly parts: StoreParts) {
    parts.owners.addCollector((uid, commit) => {
      for (const object of this.select(sql`uid = ${uid}`)) this.remove(object, commit);
    });
  }

  async get<T extends KubeObject>(kind: Kind<T>, key: ObjectKey): Promise<Stored<T> | undefined> {
    return this.find(kind, key);
  }

  async list<T extends KubeObject>(
    kind: Kind<T>,
    { namespace, labelSelector }: { namespace?: string; labelSelector?: string } = {},
  ): Promise<Stored<T>[]> {
    const selector = parseSelector(labelSelector);
    const scope = namespace && kind.namespaced ? sql`namespace = ${namespace}` : sql`TRUE`;
    const found = this.select<T>(sql`kind = ${kindKey(kind)} AND ${scope} ORDER BY namespace, name`);
    return found.filter(({ metadata }) => matchesSelector(metadata.labels, selector));
  }

  async create<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>> {
    const { committer, source } = this.parts;
    return committer.commit((commit) => {
      const metadata = createdMeta(kind, object.metadata, source, (key) => this.find(kind, key) !== undefined);
      const status = kind.statusSubresource ? undefined : statusOf(object);
      return this.put<T>({ ...normalized(kind, object), metadata, status }, commit);
    });
  }

  async update<T extends KubeObject>(kind: Kind<T>, object: T): Promise<Stored<T>> {
    return this.change(kind, object, (stored) => ({
      ...normalized(kind, object),
      status: statusOf(kind.statusSubresource ? stored : object),
    }));
  }

  async updateStatus<T extends KubeObject>(kind: Kind<T>, object: Stored<T>): Promise<Stored<T>> {
    return this.change(kind, object, (stored) => ({ ...stored, status: statusOf(object) }));
  }

  async delete(kind: Kind, key: ObjectKey, options?: DeleteOptions): Promise<void> {
    await this.parts.committer.commit((commit) => this.remove(this.require(kind, key), commit, options));
  }

  async watch<T extends KubeObject>(kind: Kind<T>, listener: (event: ObjectEvent<T>) => void): Promise<Unsubscribe> {
    return this.emitterOf(kind).subscribe((event) => listener(event as ObjectEvent<T>));
  }

  private change<T extends KubeObject>(kind: Kind<T>, known: T, next: (stored: Stored<T>) => T): Promise<Stored<T>> {
    const { committer, source } = this.parts;
    return committer.commit((commit) => {
      const stored = this.require(kind, scopedKey(kind, known.metadata));
      const updated = applyUpdate(kind, stored, known.metadata, next, source);
      return updated === stored ? stored : this.put<T>(updated, commit);
    });
  }

  private remove(stored: Stored<KubeObject>, commit: Commit, options?: DeleteOptions): void {
    const metadata = deletingMeta(stored.metadata, this.parts.source, options);
    if (metadata) this.put({ ...stored, metadata }, commit);
  }

  private put<T extends KubeObject>(object: Stored<T>, commit: Commit): Stored<T> {
    const { database, owners } = this.parts;
    const { namespace, name, uid } = object.metadata;
    const body = stringifyJson(object);
    const stored: Stored<T> = parseJson(body);
    const isGone = isFinalized(stored.metadata);
    commit.emit(this.emitterOf(stored), { type: isGone ? 'deleted' : 'put', object: stored });
    if (isGone) {
      database.run(sql`DELETE FROM objects WHERE uid = ${uid}`);
      owners.release(uid, commit);
    } else {
      database.run(sql`
        INSERT INTO objects (kind, namespace, name, uid, body)
        VALUES (${kindKey(stored)}, ${namespace}, ${name}, ${uid}, ${body})
        ON CONFLICT DO UPDATE SET body = excluded.body`);
      owners.record(stored.metadata);
    }
    return stored;
  }

  private emitterOf(kind: Pick<KubeObject, 'apiVersion' | 'kind'>): Emitter<ObjectEvent<KubeObject>> {
    return getOrInsert(this.emitters, kindKey(kind), () => new Emitter());
  }

  private require<T extends KubeObject>(kind: Kind<T>, key: ObjectKey): Stored<T> {
    const stored = this.find(kind, key);
    if (!stored) throw notFound(kind, key);
    return stored;
  }

  private find<T extends KubeObject>(kind: Kind<T>, key: ObjectKey): Stored<T> | undefined {
    const { namespace, name } = scopedKey(kind, key);
    return this.select<T>(sql`kind = ${kindKey(kind)} AND namespace = ${namespace} AND name = ${name}`)[0];
  }

  private select<T extends KubeObject>(where: Sql): Stored<T>[] {
    const rows = this.parts.database.all<{ body: string }>(sql`SELECT body FROM objects WHERE ${where}`);
    return rows.map(({ body }) => parseJson(body));
  }
}
