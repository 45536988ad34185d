import { expect, test } from 'vitest';
import { checkLayers } from './check';

const check = (files) => checkLayers(new Map(Object.entries(files)));

test.each([
  ['lib/model/a.ts', "import { x } from '@/controller/base/x';", 'in ./, lib may not import controller'],
  ['lib/model/a.ts', "import { x } from '../../components/ui/x';", 'in ./, lib may not import components'],
  ['components/ui/a.tsx', "import type { X } from '@/controller/ports/x';", 'components may not import controller'],
  ['cli/a.ts', "import { x } from '@/testing/x';", 'cli may not import testing'],
  ['controller/engine/a.ts', "export { x } from '../adapters/runners/x';", 'engine may not import adapters'],
  ['controller/reconcilers/a.ts', "await import('@/controller/adapters/x');", 'reconcilers may not import adapters'],
  ['controller/reconcilers/cron/a.ts', "export * from '../workflow/x';", 'cron may not import workflow'],
  ['controller/misc/a.ts', "import { x } from '../base/x';", 'misc has no layer'],
])('refuses %s with %s', (file, text, fault) => {
  expect(check({ [file]: text })).toEqual([expect.stringContaining(fault)]);
});

test('takes imports from an earlier layer, from a parent or a child, and of packages', () => {
  expect(
    check({
      'controller/api/a.ts': "import '@/lib/model/x'; import '../engine/x'; import './auth/x'; import 'hono';",
      'controller/api/auth/x.ts': "import '../b';",
    }),
  ).toEqual([]);
});

test('refuses a cycle of folders that have no stated order, also through an index file', () => {
  const chain = { 'lib/language/a/x.ts': "import '../b/x';", 'lib/language/b/x.ts': "import '../c';" };
  expect(check({ ...chain, 'lib/language/c/index.ts': '' })).toEqual([]);
  expect(check({ ...chain, 'lib/language/c/index.ts': "import '@/lib/language/a/y';" })).toHaveLength(3);
});
