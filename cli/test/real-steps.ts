// The steps of one test that run for real, on the local runner and in a folder that goes with the test.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLocalRunner, type Local } from '@/controller/adapters/runners/local';
import { openSqliteStore } from '@/controller/adapters/store/sqlite';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import type { Config } from '@/controller/config/schema';
import { attemptKey, type RunId, type Step, type StepReport } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import type { RuntimeChoice } from '@/controller/start/choices';
import { type Result, UnfitReply } from '@/controller/workflow-tests/play/replies';
import { kindOf, type Subject } from '@/controller/workflow-tests/play/subject';
import { RUNTIME_EFFECTS } from '@/lib/api/runtimes';
import { CONFIG_MAP, SECRET } from '@/lib/model/kinds';
import type { KubeObject } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { runsHelper } from '@/lib/model/template';
import type { Reply } from '@/lib/model/workflow-test';

const LOG_LINES = 20;

async function storeData({ objects }: Store, { sources, workflow }: Subject): Promise<void> {
  for (const kind of [CONFIG_MAP, SECRET]) {
    for (const { value } of sources.filter((source) => kindOf(source) === kind.kind)) {
      const object = value as KubeObject;
      const key = {
        name: object.metadata.name ?? '',
        namespace: object.metadata.namespace ?? workflow.metadata.namespace ?? '',
      };
      await objects[(await objects.get(kind, key)) ? 'update' : 'create'](kind, { ...object, metadata: key });
    }
  }
}

export class RealSteps {
  /** The last lines of each step that did not succeed. */
  readonly logLines: string[] = [];
  private runId: RunId | undefined;

  private constructor(
    private readonly dataDir: string,
    private readonly store: Store,
    private readonly local: Local,
  ) {}

  static async open(subject: Subject, runtime: RuntimeChoice, config: Config): Promise<RealSteps> {
    const dataDir = await mkdtemp(join(tmpdir(), 'headway-test-'));
    let store: Store | undefined;
    try {
      store = await openSqliteStore(dataDir);
      await storeData(store, subject);
      const { images, outbound, local: { hostPaths, plugins } = {} } = config;
      const settings = { images, outbound, hostPaths, plugins };
      const local = await createLocalRunner({ dataDir, runtime, store, log: silentLog, ...settings });
      return new RealSteps(dataDir, store, local);
    } catch (error) {
      await store?.close();
      await rm(dataDir, { recursive: true, force: true });
      throw error;
    }
  }

  async run(scripted: Step, reply: Reply, limitMs: number | undefined): Promise<Result | undefined> {
    const { runner, consent } = this.local;
    if (!scripted.template.http && !runsHelper(scripted.template) && !consent.allows(scripted)) {
      const { runtime } = consent.status;
      const message = `steps cannot run in their images here; with --runtime ${runtime} they ${RUNTIME_EFFECTS[runtime]}`;
      throw new UnfitReply(reply, ['real'], message);
    }
    const deadlineMs = limitMs === undefined ? undefined : systemClock.now() + limitMs;
    const step = { ...scripted, captureResult: true, deadlineMs };
    this.runId = step.attempt.run;
    const report = await this.outcomeOf(step, limitMs);
    if (!report) await runner.stop(step.attempt);
    if (report?.phase !== 'Succeeded' && !report?.ready) await this.keepLog(step);
    if (!report) return undefined;
    // Its times are of the real clock, and would not fit among the virtual ones.
    const { phase, message, outputs, ready, ip, containers = {} } = report;
    const members = Object.entries(containers).map(([name, each]) => [
      name,
      { phase: each.phase, message: each.message },
    ]);
    return { phase, message, outputs, ready, ip, containers: Object.fromEntries(members) };
  }

  async close(): Promise<void> {
    if (this.runId) await this.local.runner.forgetRun(this.runId);
    await this.local.runner.close();
    await this.store.close();
    await rm(this.dataDir, { recursive: true, force: true, maxRetries: 3 });
  }

  private async outcomeOf(step: Step, limitMs: number | undefined): Promise<StepReport | undefined> {
    const cleanUps: (() => void)[] = [];
    try {
      return await new Promise((resolve, reject) => {
        const onReport = (report: StepReport): void => {
          const isOver = hasEnded(report.phase) || (step.template.daemon && report.ready);
          if (isOver && attemptKey(report.attempt) === attemptKey(step.attempt)) resolve(report);
        };
        cleanUps.push(this.local.runner.onReport(onReport));
        if (limitMs !== undefined) cleanUps.push(systemClock.after(limitMs, () => resolve(undefined)));
        this.local.runner.start(step).catch(reject);
      });
    } finally {
      for (const cleanUp of cleanUps) cleanUp();
    }
  }

  private async keepLog({ attempt, nodeName }: Step): Promise<void> {
    const { logs } = this.local;
    for (const container of await logs.containers(attempt)) {
      const { lines } = await logs.page({ attempt, container }, { count: LOG_LINES });
      if (lines.length > 0) this.logLines.push('', `${nodeName}:`, ...lines.map(({ text }) => `  │ ${text}`));
    }
  }
}
