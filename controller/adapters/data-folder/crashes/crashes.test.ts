import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test, vi } from 'vitest';
import { systemClock } from '@/controller/base/clock';
import { silentLog } from '@/controller/base/log';
import { NodeTree } from '@/lib/model/tree';
import { temporaryFolder } from '@/testing/folder';
import { FolderCrashGuard } from '.';

// Unit tests run without dist/.
vi.mock('@/controller/base/thread', () => ({
  threadFile(program) {
    const outfile = join(temporaryFolder(), `${program}.mjs`);
    buildSync({
      entryPoints: [join(import.meta.dirname, `${program}.ts`)],
      outfile,
      bundle: true,
      platform: 'node',
      format: 'esm',
    });
    return outfile;
  },
}));

const runOf = (uid, epoch = 0) => ({ metadata: { uid }, status: { epoch }, nodes: NodeTree.empty });

function open(dataDir, heldMs?) {
  const guard = new FolderCrashGuard(dataDir, { clock: systemClock, log: silentLog, heldMs });
  guard.open();
  onTestFinished(() => guard.close());
  const files = () => readdirSync(join(dataDir, 'crashes'));
  /** The folder as a SIGKILL would leave it now. */
  const killed = () => {
    const copy = temporaryFolder();
    cpSync(dataDir, copy, { recursive: true });
    return copy;
  };
  return { guard, files, killed };
}

test("a report holds nothing of the server's secrets, which its code and its children still get", () => {
  process.env.DATABASE_PASSWORD = 'hunter2';
  open(temporaryFolder());
  expect(JSON.stringify(process.report.getReport()).includes('hunter2')).toBe(false);
  const inChild = execFileSync('printenv', ['DATABASE_PASSWORD'], { encoding: 'utf8' });
  expect([process.env.DATABASE_PASSWORD, inChild]).toEqual(['hunter2', 'hunter2\n']);
});

test('kills from outside count against no run, even in the middle of its pass, and a pass writes nothing', () => {
  let dataDir = temporaryFolder();
  for (let kills = 0; kills < 4; kills += 1) {
    const { guard, files, killed } = open(dataDir);
    expect(guard.verdictOn(runOf('a'))).toBeUndefined();
    dataDir = guard.during(runOf('a'), killed);
    expect(files()).toEqual(['running']);
  }
});

test('a run that holds the thread when the process is killed for the second time is set aside, until it is retried', async () => {
  const { guard, files, killed } = open(open(temporaryFolder()).killed(), 50);
  const dataDir = guard.during(runOf('hangs'), () => {
    while (files().length < 2);
    return killed();
  });
  // Had it got through, nothing would be left against it.
  await vi.waitFor(() => expect(files()).toEqual(['running']), { timeout: 60_000 });
  const next = open(dataDir).guard;
  expect(next.verdictOn(runOf('hangs'))).toMatch('had held it up');
  expect([next.verdictOn(runOf('other')), next.verdictOn(runOf('hangs', 1))]).toEqual([undefined, undefined]);
});

test('a run that held the thread is not set aside if the server then stopped cleanly', async () => {
  const dataDir = open(temporaryFolder()).killed();
  const { guard, files } = open(dataDir, 1000);
  guard.during(runOf('slow'), () => {
    while (files().length < 2);
  });
  await guard.close();
  expect(open(dataDir).guard.verdictOn(runOf('slow'))).toBeUndefined();
});

test('a folder that cannot be written is warned of, and runs go on', () => {
  const log = { ...silentLog, warn: vi.fn() };
  const guard = new FolderCrashGuard(import.meta.filename, { clock: systemClock, log });
  guard.open();
  expect([guard.during(runOf('a'), () => 7), log.warn.mock.calls.length]).toEqual([7, 1]);
});
