// A plain process's inputs and outputs at paths of this machine: what is there before the step, and what stays after.
import { appendFileSync, existsSync, lstatSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { mkdtemp, rename } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { isWithin, outermost, readJsonFile } from '@/controller/adapters/executor/files';
import { removeTree } from '@/controller/adapters/executor/remove-tree';
import { sleep, systemClock } from '@/controller/base/clock';
import type { AttemptFolder } from '../layout';
import { copyEntries, type FileStamps, newestChangeMs, resolutionMs, stampsOf } from './stamps';

interface HostPathsRecord {
  /** What was at the output paths before the step. */
  readonly stamps: FileStamps;
  /** Paths to clear after the step. With `savedAs`, what was there has been moved aside, and goes back. */
  readonly borrowed: readonly { readonly path: string; readonly savedAs?: string }[];
}

function recordFile(folder: AttemptFolder): string {
  return join(folder.work, 'host-paths.json');
}

function lockLostFile(folder: AttemptFolder): string {
  return join(folder.work, 'lock-lost');
}

/** With its links resolved, as far as it exists. */
function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : inRealFolder(path);
}

/** The same, except that the path itself may be a link. */
function inRealFolder(path: string): string {
  return join(realPath(dirname(path)), basename(path));
}

/** Unlike `existsSync`, true of a link that leads nowhere. */
function isPresent(path: string): boolean {
  return existsSync(`${dirname(path)}/.`) && lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

/** In /tmp, only a file's owner may move it. */
function isOwnFile(path: string): boolean {
  const stats = lstatSync(path);
  return stats.isFile() && stats.uid === process.getuid?.();
}

function isTemporary(path: string): boolean {
  const folders = ['/tmp', '/var/tmp', tmpdir()].map(realPath);
  return folders.some((folder) => isWithin(folder, path)) && !folders.some((folder) => isWithin(path, folder));
}

/** The declared paths of one attempt that lie outside its own folder. */
export class HostPaths {
  /** Output paths that hold only what was there before the step. */
  readonly unwritten = new Set<string>();
  private readonly inputs: readonly string[];
  private readonly outputs: readonly string[];

  constructor(
    private readonly folder: AttemptFolder,
    declared: { readonly inputs: readonly string[]; readonly outputs: readonly string[] },
  ) {
    const shared = (paths: readonly string[]): string[] =>
      paths.filter((path) => !isWithin(folder.work, path)).map(inRealFolder);
    this.inputs = shared(declared.inputs);
    this.outputs = shared(declared.outputs);
  }

  /** All that must be locked: each path, and where it leads. */
  get all(): string[] {
    return [...new Set([...this.inputs, ...this.outputs].flatMap((path) => [path, realPath(path)]))];
  }

  /** Call it with the lock held, before the inputs are loaded. */
  async prepare(): Promise<void> {
    const { folder, inputs, outputs } = this;
    if (inputs.length + outputs.length === 0) return;
    const occupied = inputs.find((path) => isPresent(path) && (!isTemporary(path) || isWithin(path, folder.path)));
    if (occupied) {
      throw new Error(
        `an input artifact cannot be put at ${occupied}: it exists, and a plain process shares this machine's files`,
      );
    }
    // A step must not append to an old temporary file. A folder, or a file elsewhere, may be the user's work and stays.
    const own = [...inputs, ...outputs.filter((path) => isTemporary(path) && (!isPresent(path) || isOwnFile(path)))];
    const borrowed = outermost(own).map((path) => ({
      path,
      savedAs: isPresent(path) ? `${path}.headway-${folder.id}` : undefined,
    }));
    const stamps = await stampsOf(outputs.map(realPath));
    writeFileSync(recordFile(folder), JSON.stringify({ stamps, borrowed } satisfies HostPathsRecord));
    for (const { path, savedAs } of borrowed) if (savedAs) await rename(path, savedAs);
    // A write within the same tick of the file system's clock could leave a stamp as it is.
    const newestMs = newestChangeMs(stamps);
    if (Math.abs(systemClock.now() - newestMs) < resolutionMs(newestMs))
      await sleep(systemClock, resolutionMs(newestMs));
  }

  /** Throws if the step's outputs can no longer be told from another step's. */
  checkLock(): void {
    if (!existsSync(lockLostFile(this.folder))) return;
    throw new Error('while its server was down, a step of another Headway process used its paths');
  }

  /** Where to read what the step wrote at `path`. Of a folder that was there before, that is a copy of the changes. */
  async written(path: string): Promise<string | undefined> {
    const real = realPath(path);
    const before = readJsonFile<HostPathsRecord>(recordFile(this.folder))?.stamps;
    if (!before?.[real]) return path;
    const now = await stampsOf([real]);
    const changed = Object.keys(now).filter((key) => now[key] !== before[key]);
    if (changed.length === Object.keys(now).length) return path;
    if (changed.length === 0) return void this.unwritten.add(path);
    const copy = join(await mkdtemp(this.folder.scratch('output', '')), basename(real));
    await copyEntries(changed, real, copy);
    return copy;
  }

  /** From now on, a change at its paths is not the step's. */
  markEnded(): void {
    if (existsSync(recordFile(this.folder))) appendFileSync(recordFile(this.folder), '\n');
  }
}

export function markLockLost(folder: AttemptFolder): void {
  if (existsSync(folder.work)) writeFileSync(lockLostFile(folder), '');
}

/** Removes what the step left at the paths that it borrowed, and puts back what was there. */
export async function restoreHostPaths(folder: AttemptFolder): Promise<void> {
  const record = readJsonFile<HostPathsRecord>(recordFile(folder));
  if (!record) return;
  const evidence = [recordFile(folder), folder.prepared, ...folder.journals().map(({ path }) => path)];
  const endedMs = Math.max(...evidence.filter(existsSync).map((file) => statSync(file).mtimeMs));
  const kept: string[] = [];
  for (const { path, savedAs } of record.borrowed) {
    // It was never moved, or is back already.
    if (savedAs && !isPresent(savedAs)) continue;
    const isTheSteps = newestChangeMs(await stampsOf([path])) <= endedMs + resolutionMs(endedMs);
    if (isTheSteps) await removeTree(path);
    if (savedAs && isTheSteps) await rename(savedAs, path);
    else if (savedAs) kept.push(`${path} was changed after its step ended, so what it held before is at ${savedAs}`);
  }
  if (kept.length > 0) throw new Error(kept.join('; '));
}
