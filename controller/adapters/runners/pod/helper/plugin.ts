import { renameSync, writeFileSync } from 'node:fs';
import { systemClock } from '@/controller/base/clock';
import type { StepHold } from '@/lib/model/waits';
import { waitLabel } from '@/lib/views/waits';
import { runPlugin } from '../../plugin/run';
import { ANSWER, HOLD_FILE } from './answer';
import type { PluginJob } from './job';

export async function runPluginJob({ task }: PluginJob): Promise<void> {
  let said = '';
  const hold = (hold: StepHold): void => {
    const text = JSON.stringify(hold);
    if (text === said) return;
    said = text;
    console.log(
      `${waitLabel({ kind: 'step', state: 'running', hold, sinceMs: 0 })}: ${'detail' in hold ? hold.detail : ''}`,
    );
    // The shim must not read half of it.
    writeFileSync(`${HOLD_FILE}.new`, text);
    renameSync(`${HOLD_FILE}.new`, HOLD_FILE);
  };
  const answer = await runPlugin(task, { clock: systemClock, hold });
  console.log([answer.phase, answer.message].filter(Boolean).join(': '));
  writeFileSync(ANSWER.path, JSON.stringify(answer));
}
