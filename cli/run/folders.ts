// Where a run without `--data-dir` lives. The last one of each workflow stays if it failed, for `--resume`.
import { mkdir, mkdtemp, readdir, rename, rm } from 'node:fs/promises';
import { homedir, tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { systemClock } from '@/controller/base/clock';
import { digestOf } from '@/controller/engine/digest';
import { HeadwayError } from '@/lib/model/errors';

const ROOT = join(process.env.XDG_STATE_HOME || join(homedir(), '.local', 'state'), 'headway', 'runs');

export interface RunFolder {
  readonly path: string;
  /** Whether the run can be continued from it later. */
  readonly lasts: boolean;
  /** `outcome` is absent if no run was started or continued. */
  close(outcome?: 'succeeded' | 'failed'): Promise<void>;
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

export function givenFolder(path: string): RunFolder {
  return { path, lasts: true, close: async () => {} };
}

export async function temporaryFolder(): Promise<RunFolder> {
  const path = await mkdtemp(join(tmpdir(), 'headway-run-')).catch(() => {
    throw new HeadwayError('Invalid', `cannot write to ${tmpdir()}; set TMPDIR, or give --data-dir`);
  });
  return { path, lasts: false, close: () => remove(path) };
}

export async function keptFolders(): Promise<string[]> {
  return (await readdir(ROOT).catch(() => [])).map((name) => join(ROOT, name));
}

/** A folder is named `<workflow>-<time>-<process id>`, so that runs of one workflow at the same time leave each other alone. */
export class KeptFolders {
  private readonly prefix: string;
  private readonly path: string;

  constructor(workflow: unknown) {
    this.prefix = `${digestOf(workflow)}-`;
    this.path = join(ROOT, `${this.prefix}${systemClock.now()}-${process.pid}`);
  }

  /** Nothing if the home folder cannot be written to. */
  async create(): Promise<RunFolder | undefined> {
    const made = await mkdir(this.path, { recursive: true, mode: 0o700 }).catch(() => undefined);
    return made === undefined ? undefined : this.folder((outcome) => outcome === 'failed');
  }

  async takeLast(): Promise<RunFolder | undefined> {
    const last = (await this.unused()).at(-1);
    if (!last) return undefined;
    await rename(last, this.path);
    return this.folder((outcome) => outcome !== 'succeeded');
  }

  private folder(stays: (outcome?: string) => boolean): RunFolder {
    const close = async (outcome?: string): Promise<void> => {
      const earlier = outcome ? (await this.unused()).filter((each) => each < this.path) : [];
      await Promise.all([...earlier, ...(stays(outcome) ? [] : [this.path])].map(remove));
    };
    return { path: this.path, lasts: true, close };
  }

  /** Oldest first. */
  private async unused(): Promise<string[]> {
    const isInUse = (pid: number): boolean => pid !== process.pid && isAlive(pid);
    return (await keptFolders())
      .filter((path) => basename(path).startsWith(this.prefix) && !isInUse(Number(path.split('-').at(-1))))
      .sort();
  }
}
