import { spawn } from 'node:child_process';
import { closeSync, openSync, statSync } from 'node:fs';
import { systemClock } from '@/controller/base/clock';
import { sha256 } from '@/controller/base/digest';
import { type Backoff, backoffMs } from '@/lib/base/backoff';
import type { StringMap } from '@/lib/model/objects';
import { ChangeNotifier } from '../waking';
import { ContainerRemains } from './container-remains';
import { noteStop, type ProcessJournal, readJournal } from './journal';
import { BOOT_ID, isAlive, type ProcessId } from './process-table';
import { ProcessTree, type Remains, signalAll } from './process-tree';
import { PLUMBING_VARIABLE, SUPERVISOR_SCRIPT, TREE_VARIABLE } from './script';

/** An adopted supervisor is no child of ours, so only a look tells if it was killed. */
const LIVENESS_POLL_MS = 1000;
const POLL: Backoff = { firstMs: 5, maxMs: 200 };
/** How long a supervisor may take to write its claim, its pipe to drain, and a killed process to go. */
const SETTLE_MS = 10_000;
const YOUNG_MS = 1000;

export interface Command {
  readonly argv: readonly string[];
  readonly env: StringMap;
  readonly cwd: string;
  /** Opened as descriptor 3, for what must not show in the process list. */
  readonly secretsFile?: string;
}

export interface Supervision {
  readonly journal: string;
  readonly graceMs: number;
  /** Signals work that does not run under the supervisor: a container. False if it was not there to get it. */
  readonly signal?: (signal: NodeJS.Signals) => Promise<boolean>;
}

export interface Exit {
  /** Missing if the supervisor vanished before the command ended. */
  readonly code?: number;
  /** We told it to stop before it ended. */
  readonly stopped: boolean;
  readonly stdoutLost: boolean;
  readonly finishedMs: number;
}

/** One run of one command under a supervisor, which this server or an earlier one started. */
export class Supervised {
  private readonly notifier = new ChangeNotifier();
  private readonly sinceMs = systemClock.now();
  private readonly mark: string;
  private child?: { running: boolean; error?: Error };
  private seenAlive = false;
  private stopAsked = false;
  private detached = false;

  constructor(private readonly supervision: Supervision) {
    this.mark = sha256(supervision.journal, 32);
  }

  /** For an adopted command, when its journal was made, if the file system keeps that. */
  get startedMs(): number {
    return (!this.child && Math.round(statSync(this.supervision.journal).birthtimeMs)) || this.sinceMs;
  }

  /** Call it when the journal may have changed. */
  readonly look = this.notifier.notify;

  launch({ argv, env, cwd, secretsFile }: Command, output: { log: string; stdout?: string }): void {
    const tools = `/usr/bin:/bin:${process.env.PATH ?? ''}`;
    const settings = [this.supervision.journal, output.log, output.stdout ?? '', BOOT_ID, tools];
    const secrets = secretsFile === undefined ? [] : [openSync(secretsFile, 'r')];
    const child: NonNullable<Supervised['child']> = { running: true };
    const ended = (error?: Error): void => {
      Object.assign(child, { running: false, error });
      this.look();
    };
    try {
      spawn('/bin/sh', ['-c', `eval "$${PLUMBING_VARIABLE}"`, 'headway-step', ...settings, ...argv], {
        cwd,
        env: {
          ...env,
          [PLUMBING_VARIABLE]: SUPERVISOR_SCRIPT,
          [TREE_VARIABLE]: this.mark,
        } as StringMap as NodeJS.ProcessEnv,
        detached: true,
        stdio: ['ignore', 'ignore', 'ignore', ...secrets],
      })
        .on('error', ended)
        .on('exit', () => ended())
        .unref();
      this.child = child;
    } finally {
      secrets.forEach(closeSync);
    }
  }

  stop(): void {
    this.stopAsked = true;
    this.look();
  }

  /** Stops watching, which makes `ended` reject. The command goes on. */
  detach(): void {
    this.detached = true;
    this.look();
  }

  /** Resolves once nothing of the command is alive and its output is on disk. */
  async ended(): Promise<Exit> {
    const claim = await this.claimed();
    this.seenAlive = this.child !== undefined || isAlive(claim);
    let journal = this.read();
    while (!this.isOver(journal, claim)) {
      await this.pause(this.child?.running ? undefined : LIVENESS_POLL_MS);
      journal = this.read();
    }
    const killAtMs = journal.killAtMs ?? systemClock.now() + this.supervision.graceMs;
    const stopped = journal.killAtMs !== undefined || (this.stopAsked && journal.exitCode === undefined);
    if (stopped && journal.killAtMs === undefined) noteStop(this.supervision.journal, killAtMs);
    await this.endTree(claim, killAtMs, journal.killAtMs !== undefined);
    const { exitCode: code, stdoutLost } = this.read();
    const finishedMs =
      this.child || code === undefined ? systemClock.now() : statSync(this.supervision.journal).mtimeMs;
    return { code, stopped, stdoutLost, finishedMs: Math.round(finishedMs) };
  }

  private read(): ProcessJournal {
    return readJournal(this.supervision.journal) ?? { logCut: false, stdoutLost: false };
  }

  private isOver({ exitCode, killAtMs }: ProcessJournal, claim: ProcessId): boolean {
    const alive = (): boolean => this.child?.running === true || isAlive(claim);
    return exitCode !== undefined || killAtMs !== undefined || this.stopAsked || !alive();
  }

  private async pause(timeoutMs: number | undefined): Promise<void> {
    await this.notifier.wait(timeoutMs);
    if (this.detached) throw new Error('the runner was closed');
  }

  private async claimed(): Promise<ProcessId> {
    for (;;) {
      if (this.child?.running) await this.pause(undefined);
      if (this.child?.error) throw this.child.error;
      const { claim } = this.read();
      if (claim) return claim;
      if (this.child?.running) continue;
      if (systemClock.now() > this.sinceMs + SETTLE_MS)
        throw new Error('its supervisor could not write; is the disk full?');
      await this.pause(POLL.maxMs);
    }
  }

  /** SIGTERM once, as soon as there is work to get it; SIGKILL from `killAtMs` on, until nothing is left. */
  private async endTree(claim: ProcessId, killAtMs: number, alreadyAsked: boolean): Promise<void> {
    const { signal } = this.supervision;
    const hasExited = (): boolean => this.read().exitCode !== undefined;
    const tree: Remains = signal
      ? new ContainerRemains(claim, hasExited, signal)
      : new ProcessTree(claim, this.mark, this.seenAlive);
    const giveUpAtMs = Math.max(killAtMs, systemClock.now()) + SETTLE_MS;
    let asked = alreadyAsked;
    let busyAtMs = systemClock.now();
    if (this.child?.running && !this.stopAsked) await this.pause(POLL.firstMs);
    for (let polls = 0; ; polls++) {
      const pollMs = backoffMs(POLL, polls);
      const { work, plumbing, changing } = await tree.members(
        this.child !== undefined && systemClock.now() < this.sinceMs + YOUNG_MS,
      );
      const all = [...work, ...plumbing, ...changing];
      if (all.length === 0) return;
      const nowMs = systemClock.now();
      if (work.length > 0) {
        busyAtMs = nowMs;
        if (nowMs >= killAtMs) await tree.signal(work, 'SIGKILL');
        else if (changing.length === 0 || pollMs === POLL.maxMs) asked ||= await tree.signal(work, 'SIGTERM');
      }
      // Plumbing that lingers waits for a pipe that some process out of our sight holds open.
      if (nowMs > Math.min(giveUpAtMs, busyAtMs + SETTLE_MS)) return signalAll(all, 'SIGKILL');
      await this.pause(pollMs);
    }
  }
}
