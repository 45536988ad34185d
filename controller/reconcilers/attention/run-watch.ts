// What is known of one open run beyond its state: when its steps last wrote, and how long they usually take.

import type { Clock } from '@/controller/base/clock';
import { inSlices } from '@/controller/base/slices';
import { approvalsOf } from '@/lib/attention/approvals';
import type { Concern } from '@/lib/attention/concern';
import { delaysOf, findingStepsUnderWay, slowMarginMs, stallsOf, stepsAtWork } from '@/lib/attention/suspicions';
import { SAMPLE_RUNS, type StepTimes, stepTimesOf, workBeganMs } from '@/lib/attention/usual';
import type { NodeId, RunNode } from '@/lib/model/node';
import type { Run } from '@/lib/model/run';
import { earlierRuns } from '../earlier-runs';
import type { MonitorParts } from './parts';
import { lastLinesOf } from './step-logs';

const HISTORY = { runs: SAMPLE_RUNS, nodes: 20_000 };
/** The logs of a large loop are read over several passes. */
const LOOKS_PER_PASS = 20;
/** A step that adds dots to one line shows only as a change between two looks. */
const SECOND_LOOK_MS = 10_000;
/** How often the log of a stalled step is read, to see whether it has woken. */
const LATER_LOOKS_MS = 60_000;

interface Look {
  readonly epoch: number;
  readonly tail: string;
  readonly atMs: number;
  /** The look before saw the same. */
  readonly isConfirmed: boolean;
}

interface Found {
  readonly concern?: Concern;
  /** When to look again if the run does not change. */
  readonly dueMs: number;
}

const NOTHING: Found = { dueMs: Number.POSITIVE_INFINITY };

export class RunWatch {
  dueMs = 0;
  private readonly looks = new Map<NodeId, Look>();
  private readonly outputMs = new Map<NodeId, number>();
  private times: StepTimes | undefined;

  constructor(
    public run: Run,
    private readonly parts: Pick<MonitorParts, 'allRuns' | 'logs' | 'quietMs'>,
  ) {}

  /** `isStalled`: it was so when last looked at, perhaps by another process. */
  async concerns(nowMs: number, isStalled: boolean, clock: Clock): Promise<Concern[]> {
    const { run } = this;
    await inSlices(findingStepsUnderWay(run), clock);
    const found = [await this.stall(run, nowMs, isStalled), await this.delay(run, nowMs)];
    this.dueMs = Math.min(...found.map(({ dueMs }) => dueMs));
    return [...(await inSlices(approvalsOf(run), clock)), ...found.flatMap(({ concern }) => concern ?? [])];
  }

  private async stall(run: Run, nowMs: number, isStalled: boolean): Promise<Found> {
    const { quietMs } = this.parts;
    const stalls = (): ReturnType<typeof stallsOf> => stallsOf(run, { quietMs, outputMs: this.outputMs });
    const nextLookMs = ({ id, epoch }: RunNode): number => {
      const look = this.looks.get(id);
      if (look?.epoch !== epoch) return 0;
      return look.atMs + Math.min(quietMs / 2, look.isConfirmed ? LATER_LOOKS_MS : SECOND_LOOK_MS);
    };
    const due = stalls();
    for (const { silent, dueMs } of due.slice(0, LOOKS_PER_PASS)) {
      if (dueMs > nowMs || !silent) break;
      if (nextLookMs(silent) <= nowMs) await this.look(run, silent, nowMs);
      // One step that is silent for certain is enough.
      if ((this.outputMs.get(silent.id) ?? 0) + quietMs <= nowMs) break;
    }
    const [first] = (due[0]?.dueMs ?? 0) > nowMs ? due : stalls();
    if (!first || first.dueMs > nowMs) return { dueMs: first?.dueMs ?? NOTHING.dueMs };
    const { silent } = first;
    if (!silent) return { ...NOTHING, concern: first.concern() };
    const isCertain = isStalled || (nextLookMs(silent) > 0 && this.looks.get(silent.id)?.isConfirmed);
    return { concern: isCertain ? first.concern() : undefined, dueMs: nextLookMs(silent) };
  }

  private async look(run: Run, node: RunNode, nowMs: number): Promise<void> {
    const lines = await lastLinesOf(this.parts.logs, run, node);
    const tail = lines.map(({ number, text }) => `${number}:${text.length}:${text.slice(-40)}`).join();
    const before = this.looks.get(node.id);
    const isSameAttempt = before?.epoch === node.epoch;
    const changedMs = isSameAttempt && before.tail !== tail ? before.atMs : 0;
    const known = this.outputMs.get(node.id) ?? 0;
    this.outputMs.set(node.id, Math.max(known, changedMs, ...lines.map(({ timeMs = 0 }) => timeMs)));
    this.looks.set(node.id, {
      epoch: node.epoch,
      tail,
      atMs: nowMs,
      isConfirmed: isSameAttempt && before.tail === tail,
    });
  }

  private async delay(run: Run, nowMs: number): Promise<Found> {
    const { allRuns, quietMs } = this.parts;
    if (!this.times) {
      const beganMs = stepsAtWork(run).reduce((ms, node) => Math.min(ms, workBeganMs(node)), NOTHING.dueMs);
      const dueMs = beganMs + slowMarginMs(quietMs);
      if (dueMs > nowMs) return { dueMs };
      this.times = stepTimesOf(await earlierRuns(allRuns, run, HISTORY));
    }
    const [first] = delaysOf(run, { times: this.times, quietMs });
    if (!first) return NOTHING;
    return first.dueMs > nowMs ? { dueMs: first.dueMs } : { ...NOTHING, concern: first.concern() };
  }
}
