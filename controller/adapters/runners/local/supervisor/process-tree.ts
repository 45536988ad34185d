import { BOOT_ID, environmentOf, listProcesses, type ProcessEntry, type ProcessId } from './process-table';
import { PLUMBING_VARIABLE, TREE_VARIABLE } from './script';

export interface Members {
  /** The step's own processes. */
  readonly work: number[];
  /** The supervisor's shells, its pipe and bubblewrap. They end by themselves once the work has. */
  readonly plumbing: number[];
  /** Caught between two programs, so they could be either. */
  readonly changing: number[];
}

/** What is left of a command that is being ended. */
export interface Remains {
  /** If the supervisor is `young`, pids cannot have gone full circle since, and older processes are not read. */
  members(young: boolean): Promise<Members>;
  /** False if the work was not there to get it. */
  signal(work: readonly number[], signal: NodeJS.Signals): Promise<boolean>;
}

export function signalAll(pids: readonly number[], signal: NodeJS.Signals): void {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch {
      // It has just ended, or has become another user's.
    }
  }
}

/** All that a supervisor started: its session, whatever carries its mark, and their descendants. */
export class ProcessTree implements Remains {
  /** Members seen so far, by pid, so that one is not lost when its parent dies. */
  private readonly known = new Map<number, string>();

  constructor(
    private readonly claim: ProcessId,
    private readonly mark: string,
    /** Once a session has emptied, its id can be a stranger's. So it counts only if its leader was just seen. */
    private readonly followsSession: boolean,
  ) {}

  async members(young: boolean): Promise<Members> {
    const members: Members = { work: [], plumbing: [], changing: [] };
    if (this.claim.bootId !== BOOT_ID) return members;
    for (const entry of this.select(await listProcesses(young ? this.claim.pid : 0))) {
      this.known.set(entry.pid, entry.startStamp);
      members[roleOf(entry)].push(entry.pid);
    }
    return members;
  }

  async signal(work: readonly number[], signal: NodeJS.Signals): Promise<boolean> {
    signalAll(work, signal);
    return true;
  }

  private select(table: readonly ProcessEntry[]): Set<ProcessEntry> {
    const { pid, startStamp } = this.claim;
    const pidWasReused = table.some((entry) => entry.pid === pid && entry.startStamp !== startStamp);
    const sessionId = this.followsSession && !pidWasReused ? pid : undefined;
    const belongs = (entry: ProcessEntry): boolean =>
      entry.sessionId === sessionId || this.known.get(entry.pid) === entry.startStamp || this.marks(entry);
    const members = new Set(table.filter(belongs));
    for (const parent of members) {
      for (const entry of table) if (entry.parentPid === parent.pid) members.add(entry);
    }
    return members;
  }

  private marks({ pid, startStamp }: ProcessEntry): boolean {
    const isOlder = Number(startStamp) < Number(this.claim.startStamp);
    return !isOlder && environmentOf(pid)?.includes(`\0${TREE_VARIABLE}=${this.mark}\0`) === true;
  }
}

function roleOf({ pid, name }: ProcessEntry): keyof Members {
  if (name === 'bwrap') return 'plumbing';
  const environment = environmentOf(pid);
  if (environment === undefined) return 'changing';
  return environment.includes(`\0${PLUMBING_VARIABLE}=`) ? 'plumbing' : 'work';
}
