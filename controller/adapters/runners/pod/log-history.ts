import type { Attempt } from '@/controller/ports/runner';
import type { RunStore } from '@/controller/ports/store';
import { hasCode } from '@/lib/model/errors';
import type { RunNode } from '@/lib/model/node';
import { hasEnded } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import type { Repositories } from '../../artifacts/repositories';
import type { LogHistory } from './logs';

/** An earlier attempt's archived log is not offered, since a retry writes to the same key. */
export function storedLogHistory(runs: Pick<RunStore, 'get'>, repositories: Repositories): LogHistory {
  async function find({ run: id, nodeId, epoch }: Attempt): Promise<{ run: Run; node: RunNode } | undefined> {
    const run = await runs.get(id);
    const node = run?.metadata.uid === id.uid ? run.nodes.get(nodeId) : undefined;
    return run && node?.epoch === epoch ? { run, node } : undefined;
  }

  return {
    async isOpen(attempt) {
      const found = await find(attempt);
      return found !== undefined && !hasEnded(found.node.phase);
    },

    async archived({ attempt, container }) {
      const found = await find(attempt);
      const artifact = found?.node.outputs?.artifacts?.find(({ name }) => name === `${container}-logs`);
      if (!found || !artifact) return undefined;
      try {
        const content = await repositories.open(found.run, artifact);
        return content.kind === 'file' ? content.stream : undefined;
      } catch (error) {
        if (hasCode(error, 'NotFound')) return undefined;
        throw error;
      }
    },
  };
}
