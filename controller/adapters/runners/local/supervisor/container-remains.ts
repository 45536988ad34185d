import { isAlive, type ProcessId } from './process-table';
import type { Members, Remains } from './process-tree';

/**
 * A container runs under its engine, not under the supervisor, which only holds the engine's client. The helpers that
 * the client starts may serve other containers too, so here no process tree is followed.
 */
export class ContainerRemains implements Remains {
  constructor(
    private readonly claim: ProcessId,
    private readonly hasExited: () => boolean,
    private readonly send: (signal: NodeJS.Signals) => Promise<boolean>,
  ) {}

  async members(): Promise<Members> {
    const supervisor = isAlive(this.claim) ? [this.claim.pid] : [];
    if (this.hasExited()) return { work: [], plumbing: supervisor, changing: [] };
    // Nothing would tell us of this container's end any more.
    if (supervisor.length === 0) await this.send('SIGKILL');
    return { work: supervisor, plumbing: [], changing: [] };
  }

  signal(_work: readonly number[], signal: NodeJS.Signals): Promise<boolean> {
    return this.send(signal);
  }
}
