// Needs the right to mount a small tmpfs.

import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { Harness, shell } from '@/testing/runners/local';

async function onSmallDisk() {
  const dataDir = temporaryFolder();
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m', 'tmpfs', dataDir]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', dataDir]));
  return Harness.create({ runtime: 'process', dataDir });
}

describe.skipIf(process.platform !== 'linux' || process.getuid() !== 0)('on a full disk (needs root)', () => {
  it('a step runs to its end, and its log says that it was cut', async () => {
    const harness = await onSmallDisk();
    const { attempt, ...report } = await harness.finish(shell('seq 1000000; exit 3'), { captureResult: false });
    expect(report).toMatchObject({ phase: 'Failed', outputs: { exitCode: '3' } });
    expect((await harness.local.logs.page({ attempt, container: 'main' }, { count: 1 })).notice).toContain(
      'the disk was full',
    );
  });

  it('a step that cannot start, or keep its result or an artifact, says why, and later steps run', async () => {
    const harness = await onSmallDisk();
    const filler = join(harness.options.dataDir, 'filler');
    const fill = `cat /dev/zero >${filler} 2>/dev/null`;
    const outputs = { artifacts: [{ name: 'f', path: 'f' }] };
    expect((await harness.finish(shell(`echo a >f; ${fill}; true`, { outputs }))).message).toContain(
      'output artifact "f": the disk is full',
    );
    expect((await harness.finish(shell('true'))).message).toContain('the disk is full');
    rmSync(filler);
    expect((await harness.finish(shell(`${fill}; echo result`))).message).toContain('is the disk full?');
    rmSync(filler);
    expect((await harness.finish(shell('true'))).phase).toBe('Succeeded');
  });
});
