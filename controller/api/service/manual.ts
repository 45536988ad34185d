import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { PACKAGE_ROOT } from '@/controller/base/package-root';
import { fileOfPage, type ManualPage } from '@/lib/manual/pages';
import { renderPage } from '@/lib/manual/render';
import { HeadwayError } from '@/lib/model/errors';

/** Anybody who has signed in may read the manual. */
export async function getManualPage(name = ''): Promise<ManualPage> {
  const file = fileOfPage(name);
  if (!file || !existsSync(join(PACKAGE_ROOT, file))) {
    throw new HeadwayError('NotFound', `the manual has no page "${name}"`);
  }
  const { title, html } = renderPage(await readFile(join(PACKAGE_ROOT, file), 'utf8'), file);
  return { title, html };
}
