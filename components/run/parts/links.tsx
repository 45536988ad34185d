import { type ReactNode, useMemo } from 'react';
import type { RunNode } from '@/lib/model/node';
import { toTimestamp } from '@/lib/model/time';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { podOf } from '@/lib/views/names';
import { ExternalLinks } from '../../shell/external-links';
import { useRunPage } from '../store/run-store';

/** The config's links for the run, or for one step's pod. */
export function RunLinks({ scope, node }: { scope: 'workflow' | 'pod' | 'pod-logs'; node?: RunNode }): ReactNode {
  const { run } = useRunPage();
  const workflow = useMemo(() => toArgoWorkflow(run, { nodes: false }), [run]);
  const pod = node && {
    metadata: { namespace: run.metadata.namespace, name: podOf(run, node) },
    status: {
      startedAt: toTimestamp(node.startedMs),
      finishedAt: node.finishedMs ? toTimestamp(node.finishedMs) : null,
    },
  };
  return <ExternalLinks scope={scope} subject={{ ...(pod ?? workflow), workflow }} />;
}
