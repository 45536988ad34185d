import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';

const WRONG = {
  'lib/model/a.ts': "import { x } from '@/controller/x';",
  'lib/model/b.ts': "import { x } from '../../components/x';",
  'lib/model/c.ts': "import { x } from 'node:fs';",
  'controller/a.ts': "import { x } from '@/app/x';",
  'components/a.ts': "import type { x } from '@/controller/x';",
  'app/a.ts': "import { x } from '@/controller/x';",
  'cli/a.ts': "import { x } from '@/components/x';",
};
const RIGHT = {
  'app/b.ts': "import type { x } from '@/controller/x';",
  'app/c.ts': "import { x } from '@/components/x';",
  'controller/b.ts': "import { x } from '@/lib/x';",
};

test('the linter refuses every import that runs the wrong way, and no other', () => {
  const folder = mkdtempSync(join(tmpdir(), 'headway-imports-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  copyFileSync('.oxlintrc.json', join(folder, '.oxlintrc.json'));
  for (const [file, text] of Object.entries({ ...WRONG, ...RIGHT })) {
    mkdirSync(dirname(join(folder, file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }

  const { stdout } = spawnSync(resolve('node_modules/.bin/oxlint'), ['-f', 'json'], { cwd: folder, encoding: 'utf8' });

  const refused = JSON.parse(stdout).diagnostics.filter(({ code }) => code.includes('no-restricted-imports'));
  expect(refused.map(({ filename }) => filename).sort()).toEqual(Object.keys(WRONG).sort());
});
