// The tutorial and the guides, followed as they are written.
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { Reader } from '@/testing/product/manual';

const SERVE = 'headway serve # keeps running';

test('the tutorial', { timeout: 600_000 }, async () => {
  const reader = await Reader.start();
  await reader.follow('docs/tutorial.md');
  const phases = await Promise.all(
    ['first', 'second', 'third'].map(async (name) => (await reader.api.get(name)).status.phase),
  );
  expect(phases).toEqual(['Succeeded', 'Succeeded', 'Failed']);
  await reader.type("headway why third | grep -x 'third: Failed'");
  const schedule = await reader.api.call('GET', '/api/v1/cron-workflows/default/nightly');
  expect(schedule.status?.conditions ?? []).toEqual([]);
});

test('the guide to CI', { timeout: 600_000 }, async () => {
  const reader = await Reader.start();
  cpSync('examples', join(reader.folder, 'workflows'), { recursive: true });
  // The example sleeps for half a minute.
  await reader.type("sed -i.bak '/sleep 1/d' workflows/pipeline.yaml");
  await reader.type(
    "mkdir templates && sed 's/^kind: .*/kind: WorkflowTemplate/; s/generateName: .*/name: p/' workflows/pipeline.yaml > templates/p.yaml",
  );
  await reader.type(SERVE);
  await reader.follow('docs/ci.md');
  expect(JSON.parse(readFileSync(join(reader.folder, 'result.json'), 'utf8')).status.phase).toBe('Succeeded');
  expect((await reader.api.call('GET', '/api/v1/workflow-templates/default')).items).toHaveLength(1);
});

test.each(['shell', 'Python'])('the guide to progress, from %s', async (language) => {
  const reader = await Reader.start();
  await reader.follow('docs/progress.md', language === 'shell' ? 'From a shell' : 'From Python');
  await reader.type(`headway run ${language.toLowerCase()}.yaml -o json | grep '"progress": *"3/3"'`);
});

test('the guide to Hera', async () => {
  const { HERA_PYTHON, PATH } = process.env;
  const reader = await Reader.start(HERA_PYTHON ? dirname(HERA_PYTHON) + delimiter + PATH : PATH);
  await reader.type(SERVE);
  await reader.follow('docs/hera-and-metaflow.md', 'Hera');
  expect((await reader.api.call('GET', '/api/v1/workflows/default')).items).toHaveLength(1);
});

test('the guide to backups makes a copy that unpacks without warnings', async () => {
  const reader = await Reader.start();
  await reader.type(SERVE);
  await reader.stop('headway serve');
  // A session's file is dated at its expiry, and tar warns of dates in the future.
  await reader.type('mkdir -p .headway/sessions && touch -t 209901010000 .headway/sessions/a');
  const [pack, unpack] = readFileSync('docs/backup.md', 'utf8').match(/^tar .*/gm) ?? [];
  await reader.type(`${pack} && rm -r .headway && ${unpack} 2> warnings`);
  expect(readFileSync(join(reader.folder, 'warnings'), 'utf8')).toBe('');
  await reader.type('test -s .headway/headway.db');
});
