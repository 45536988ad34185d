// `http` templates are carried out by the server itself, in every mode. A request cannot outlive the server, so one that
// a restart interrupted is sent again if that is harmless, and otherwise ends in Error.

import type { OutboundSettings } from '@/controller/config/outbound';
import {
  type Attempt,
  attemptKey,
  type RunId,
  type Runner,
  type Step,
  type StepReport,
} from '@/controller/ports/runner';
import type { ObjectStore } from '@/controller/ports/store';
import type { Unsubscribe } from '@/lib/base/emitter';
import { Emitter } from '@/lib/base/emitter';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { HttpTemplate } from '@/lib/model/template';
import { describeFault } from '../../executor/files';
import { References } from '../../executor/references';
import { NetworkGuard } from '../../outbound/guard';
import { Slots } from '../slots';
import { type Answer, exchange } from './exchange';

const MAX_CONCURRENT_REQUESTS = 64;
const REPEATABLE_METHODS = ['GET', 'HEAD', 'OPTIONS', 'PUT', 'DELETE'];

export interface HttpStepOptions {
  readonly objects: Pick<ObjectStore, 'get'>;
  /** Without `allowPrivateNetworks`, the server's own network is refused. */
  readonly outbound?: OutboundSettings;
}

interface Request {
  report: StepReport;
  readonly ending: AbortController;
}

class HttpSteps implements Runner {
  /** By `attemptKey`, until they are released. */
  private readonly requests = new Map<string, Request>();
  private readonly reports = new Emitter<StepReport>();
  private readonly slots = new Slots(MAX_CONCURRENT_REQUESTS);

  constructor(
    private readonly inner: Runner,
    private readonly options: HttpStepOptions,
  ) {}

  async start(step: Step): Promise<void> {
    const { attempt, template } = step;
    if (!template.http) return this.inner.start(step);
    const known = this.requests.get(attemptKey(attempt));
    if (known) return this.update(known, {});
    const request: Request = {
      report: { attempt, phase: 'Pending', exists: false, runtime: 'server' },
      ending: new AbortController(),
    };
    this.requests.set(attemptKey(attempt), request);
    void this.carryOut(step, template.http, request)
      .catch(
        (error): Answer =>
          request.ending.signal.aborted
            ? { phase: 'Failed', message: 'stopped' }
            : { phase: 'Error', message: describeFault(error) },
      )
      .then((answer) => this.update(request, { ...answer, hold: undefined, finishedMs: Date.now() }));
  }

  async stop(attempt: Attempt): Promise<void> {
    const request = this.requests.get(attemptKey(attempt));
    if (!request) return this.inner.stop(attempt);
    if (hasEnded(request.report.phase)) this.update(request, {});
    request.ending.abort();
  }

  async release(attempt: Attempt): Promise<void> {
    if (!this.requests.delete(attemptKey(attempt))) await this.inner.release(attempt);
  }

  finishRun(run: Run): Promise<void> {
    this.drop(({ uid }) => uid === run.metadata.uid);
    return this.inner.finishRun(run);
  }

  forgetRun(run: RunId): Promise<void> {
    this.drop(({ uid }) => uid === run.uid);
    return this.inner.forgetRun(run);
  }

  unfinishedRuns(ownerKind?: string): Promise<RunId[]> {
    return this.inner.unfinishedRuns(ownerKind);
  }

  onReport(listener: (report: StepReport) => void): Unsubscribe {
    const unsubscribe = this.inner.onReport(listener);
    const unsubscribeOwn = this.reports.subscribe(listener);
    return () => {
      unsubscribe();
      unsubscribeOwn();
    };
  }

  close(): Promise<void> {
    this.reports.clear();
    this.drop(() => true);
    return this.inner.close();
  }

  private async carryOut({ attempt, mustExist }: Step, http: HttpTemplate, request: Request): Promise<Answer> {
    const { objects, outbound = {} } = this.options;
    const { signal } = request.ending;
    if (mustExist && !REPEATABLE_METHODS.includes(http.method?.toUpperCase() || 'GET')) {
      throw new Error(`the server restarted during the ${http.method} request, which may or may not have taken effect`);
    }
    await this.slots.take(attempt.run.uid, signal, (hold) => this.update(request, { hold }));
    try {
      this.update(request, { phase: 'Running', exists: true, hold: undefined, runningMs: Date.now() });
      const references = new References(objects, attempt.run.namespace);
      return await exchange(http, { references, guard: new NetworkGuard(outbound), signal });
    } finally {
      this.slots.free();
    }
  }

  private update(request: Request, change: Partial<StepReport>): void {
    request.report = { ...request.report, ...change };
    this.reports.emit(request.report);
  }

  private drop(test: (run: RunId) => boolean): void {
    for (const [key, { report, ending }] of this.requests) {
      if (!test(report.attempt.run)) continue;
      ending.abort();
      this.requests.delete(key);
    }
  }
}

export function withHttpSteps(runner: Runner, options: HttpStepOptions): Runner {
  return new HttpSteps(runner, options);
}
