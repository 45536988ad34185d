import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';

const WRONG = {
  'lib/model/c.ts': "import { x } from 'node:fs';",
  'app/a.ts': "import { x } from '@/controller/x';",
};
const RIGHT = {
  'app/b.ts': "import type { x } from '@/controller/x';",
  'app/c.ts': "import { x } from '@/components/x';",
  'controller/b.ts': "import { x } from '@/lib/x';",
};

/** Which of these files the project's own settings refuse under this rule. */
function refusedBy(rule, files) {
  const folder = temporaryFolder();
  for (const settings of ['.oxlintrc.json', 'tsconfig.json']) copyFileSync(settings, join(folder, settings));
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  const { stdout } = spawnSync(resolve('node_modules/.bin/oxlint'), ['-f', 'json'], { cwd: folder, encoding: 'utf8' });
  const refused = JSON.parse(stdout).diagnostics.filter(({ code }) => code.includes(rule));
  return refused.map(({ filename }) => filename).sort();
}

test("the linter keeps Node's modules out of lib, and the controller's code out of app", () => {
  expect(refusedBy('no-restricted-imports', { ...WRONG, ...RIGHT })).toEqual(Object.keys(WRONG).sort());
});

test('the linter refuses a cycle, also one that goes through the alias', () => {
  const cycle = {
    'lib/a.ts': "import { b } from './b'; export const a = () => b;",
    'lib/b.ts': "import { a } from '@/lib/a'; export const b = () => a;",
  };
  expect(refusedBy('no-cycle', cycle)).toEqual(Object.keys(cycle));
});
