import { terminate } from '@/controller/engine/actions';
import type { RunStore } from '@/controller/ports/store';
import { changeRun } from '@/controller/reconcilers/change-run';
import type { Run } from '@/lib/model/run';
import { harmless } from '../terminal';
import { supervise } from './supervise';

/** The workflows that resource templates start. No server is left to run them, so the command stays until they end. */
export class Children {
  private readonly open = new Map<Run, Promise<void>>();
  private readonly lines: string[] = [];

  constructor(
    private readonly runs: RunStore,
    private readonly stream: NodeJS.WriteStream,
    approves: boolean,
  ) {
    runs.watch(({ type, run: child }) => {
      if (type !== 'created') return;
      const { name } = child.metadata;
      const note = (text: string): void => {
        if (text)
          stream.write(`${harmless(`${name}: ${text}`)}
`);
      };
      const ended = supervise(runs, child, { update: () => {}, note, close: () => {} }, approves)
        .then(
          ({ run: { status } }) => [status.phase, status.message].filter(Boolean).join(': '),
          () => 'deleted',
        )
        .then((outcome) => {
          this.lines.push(harmless(`Workflow ${name}, which a step started: ${outcome}`));
          this.open.delete(child);
        });
      this.open.set(child, ended);
    });
  }

  async finish(interrupted: boolean): Promise<void> {
    for (const [{ metadata }, ended] of this.open) {
      if (interrupted) await changeRun(this.runs, metadata, terminate).catch(() => undefined);
      else this.stream.write(`Waiting for the workflow ${metadata.name}, which a step started…\n`);
      await ended;
    }
    for (const line of this.lines) this.stream.write(`${line}\n`);
  }
}
