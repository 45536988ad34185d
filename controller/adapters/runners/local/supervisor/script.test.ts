import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { temporaryFolder } from '@/testing/folder';
import { eventually } from '@/testing/runners/local';
import { readJournal } from './journal';
import { listWithPs } from './process-table';
import { SUPERVISOR_SCRIPT } from './script';

test('without /proc, the supervisor of a step that sets TZ is recognised', async () => {
  const [journal, log] = ['journal', 'log'].map((name) => join(temporaryFolder(), name));
  const script = SUPERVISOR_SCRIPT.replace('/proc/', '/no-proc/');
  const args = ['-c', script, 'sh', journal, log, '', '', '/usr/bin:/bin', '/bin/sleep', '600'];
  const { pid } = spawn('/bin/sh', args, { env: { TZ: 'JST-9' }, detached: true, stdio: 'ignore' });
  onTestFinished(() => void process.kill(-pid, 'SIGKILL'));
  const claim = await eventually(() => readJournal(journal)?.claim);
  expect(listWithPs().find((each) => each.pid === pid).startStamp).toBe(claim.startStamp);
});
