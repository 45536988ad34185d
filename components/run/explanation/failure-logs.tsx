import type { ReactNode } from 'react';
import type { RunNode } from '@/lib/model/node';
import { failureText } from '@/lib/views/explanation';
import { stepPath } from '@/lib/views/names';
import { LastLines } from '../../logs/last-lines';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { useRunPage } from '../store/run-store';

/** The last log lines of failed steps, side by side. */
export function FailureLogs({ nodes }: { nodes: readonly RunNode[] }): ReactNode {
  const { key, run, open } = useRunPage();
  return (
    <div className="mt-1.5 mb-1 flex gap-2 overflow-x-auto md:pl-6">
      {nodes.map((node) => (
        <button
          key={node.id}
          type="button"
          onClick={() => open(node.id, { panel: 'logs' })}
          className="min-w-64 flex-1 overflow-hidden rounded-md border bg-canvas px-3 py-2 text-left -outline-offset-2 transition-colors hover:border-border-strong"
        >
          {nodes.length > 1 && (
            <span className="mb-1 flex justify-between gap-3 text-xs">
              <MiddleTruncate text={stepPath(run.nodes, node)} className="font-medium" />
              <span className="max-w-1/2 shrink-0 truncate text-failed">{failureText(node)}</span>
            </span>
          )}
          <LastLines address={{ ...key, nodeId: node.id, epoch: node.epoch }} />
        </button>
      ))}
    </div>
  );
}
