import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratch } from '@/testing/product/scratch';

/** The other architecture, with its number in an ELF header. */
const [arch, machine] = process.arch === 'arm64' ? ['amd64', 62] : ['arm64', 183];

test('the files for another architecture hold no program for this one', { timeout: 900_000 }, () => {
  const root = scratch();
  execFileSync('npm', ['run', '-s', 'image', '--', root, '--without-node', '--arch', arch], { stdio: 'pipe' });
  const programs = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .flatMap((entry) => {
      const bytes = readFileSync(join(entry.parentPath, entry.name));
      return bytes.toString('latin1', 0, 4) === '\x7fELF' ? [`${entry.name} ${bytes.readUInt16LE(18)}`] : [];
    });
  expect(programs).toEqual(expect.arrayContaining([`headway-shim ${machine}`, `index.node ${machine}`]));
  expect(programs.filter((program) => !program.endsWith(` ${machine}`))).toEqual([]);
});

test.each([
  [['--arch', arch], /Node does not run on/],
  [['--arch', 's390x', '--without-node'], /^Usage/],
])('%j is refused', (flags, message) => {
  const { status, stderr } = spawnSync('npm', ['run', '-s', 'image', '--', scratch(), ...flags], { encoding: 'utf8' });
  expect([status, stderr]).toEqual([2, expect.stringMatching(message)]);
});
