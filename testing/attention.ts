import { onTestFinished } from 'vitest';
import { openHistory } from '@/controller/adapters/history';
import { SqlAttention } from '@/controller/adapters/history/attention';
import { ATTENTION_TABLES } from '@/controller/adapters/history/attention-tables';
import type { SqlClient } from '@/controller/adapters/history/copies';
import { Database } from '@/controller/adapters/sql/database';
import { SQLITE } from '@/controller/adapters/sql/sql';
import { silentLog } from '@/controller/base/log';
import { NOTIFICATIONS_SCHEMA } from '@/controller/config/notifications';
import type { RunningLoop } from '@/controller/loop/running';
import type { LogLine, LogSource } from '@/controller/ports/logs';
import type { Notifier } from '@/controller/ports/notifier';
import { startRunMonitor } from '@/controller/reconcilers/attention/runs';
import { startScheduleMonitor } from '@/controller/reconcilers/attention/schedules';
import { startCron } from '@/controller/reconcilers/cron/controller';
import { startSender } from '@/controller/reconcilers/notifications/sender';
import type { Notice } from '@/lib/attention/notice';
import { temporaryFolder } from './folder';
import { Bench } from './workflow-controller';

export const QUIET_MS = 1_800_000;

/** The real controller, schedules, monitors and sender on simulated time. The test is the receiver and the steps' log. */
export class Watched extends Bench {
  /** Every attempt to send, with or without success. */
  readonly tried: Notice[] = [];
  readonly received: Notice[] = [];
  /** Of every step. */
  lines: LogLine[] = [];
  receiverFault: (notice: Notice) => Error | undefined = () => undefined;
  receiverWarning: string | undefined;
  isStoreAway = false;
  private readonly database = new Database(':memory:');
  private readonly client: SqlClient = {
    dialect: SQLITE,
    read: async (query) => this.database.all(query),
    write: async (...statements) => {
      if (this.isStoreAway) throw new Error('the database is away');
      this.database.transaction(() => statements.map((each) => this.database.run(each)));
    },
    close: async () => {},
  };
  readonly attention = new SqlAttention(() => this.client, this.clock, false);
  private loops: RunningLoop[] = [];

  static async start(receiver: object = {}): Promise<Watched> {
    const bench = new Watched();
    bench.database.script(ATTENTION_TABLES);
    onTestFinished(() => bench.stopWatching());
    await bench.pass();
    const { store, clock } = bench;
    const history = { list: async () => ({ runs: [] }) };
    await bench.whilePassing(startCron({ store, history, validation: { mode: 'local' } }, { clock, log: silentLog }));
    await bench.watch(receiver);
    return bench;
  }

  /** As `kind name`, in no order. */
  async episodes(): Promise<string[]> {
    return (await this.attention.episodes()).map(({ kind, name }) => `${kind} ${name}`).sort();
  }

  get told(): string[] {
    return this.received.map(({ event, name }) => `${event} ${name}`.trim());
  }

  async stopWatching(): Promise<void> {
    await Promise.all(this.loops.splice(0).map((loop) => loop.stop()));
  }

  async watch(receiver: object = {}): Promise<void> {
    const { store, clock, attention } = this;
    const place = { dataDir: temporaryFolder(), namespace: 'default', log: silentLog };
    const history = await openHistory({ store, persistence: { archive: false }, ...place });
    onTestFinished(() => history.close());
    const logs: LogSource = {
      containers: async () => ['main'],
      page: async (_, { count }) => ({ lines: this.lines.slice(-count), total: this.lines.length, complete: false }),
      stream: async function* () {},
    };
    const notifier: Notifier = {
      send: async (notice) => {
        this.tried.push(notice);
        const fault = this.receiverFault(notice);
        if (fault) throw fault;
        this.received.push(notice);
        return this.receiverWarning;
      },
    };
    const receivers = NOTIFICATIONS_SCHEMA.parse([{ name: 'on-call', webhook: { url: 'http://unused' }, ...receiver }]);
    const settings = { receivers, baseUrl: 'https://headway.example', quietMs: QUIET_MS, isAttached: false };
    const parts = { store, allRuns: history.allRuns, attention, insight: this.controller.insight, logs, ...settings };
    const options = { clock, log: silentLog };
    const notifiers = new Map([['on-call', notifier]]);
    const starts = [
      startRunMonitor(parts, options),
      startScheduleMonitor(parts, options),
      startSender({ ...parts, notifiers }, options),
    ];
    this.loops = await this.whilePassing(Promise.all(starts));
  }

  /** For work that may wait for the simulated clock. */
  async whilePassing<T>(work: Promise<T>, ms?: number): Promise<T> {
    return (await Promise.all([work, this.pass(ms)]))[0];
  }
}
