import type { ReactNode } from 'react';
import { runsPath } from '@/lib/format/paths';
import { specOf } from '@/lib/model/run';
import { Link } from '../ui/navigation';
import { Notice } from '../ui/states';
import { useNarrow } from '../ui/use-narrow';
import { ActionDialog } from './actions/action-dialog';
import { ExplanationStrip } from './explanation/strip';
import { GraphView } from './graph/graph-view';
import { NodePanel } from './panel/node-panel';
import { RunPanel } from './panel/run-panel';
import { MergedLog } from './parts/merged-log';
import { RunHeader } from './run-header';
import { useOutline, useRunPage } from './store/run-store';
import { TimelineView } from './timeline/timeline-view';
import { Toolbar } from './toolbar';
import { TreeView } from './tree/tree-view';
import { useRunKeys } from './use-run-keys';

export function RunLayout(): ReactNode {
  const { run, state, key, deleted, pendingAction } = useRunPage();
  const { selected } = useOutline();
  const isNarrow = useNarrow();
  const view = state.view ?? (isNarrow ? 'tree' : 'graph');
  const step = selected?.node?.role === 'attempt' ? selected.parent : selected;
  const panel = step ? <NodePanel key={step.id} item={step} /> : state.panel && <RunPanel tab={state.panel} />;
  useRunKeys();
  return (
    <>
      <RunHeader />
      <div className="flex min-h-0 flex-1">
        <div inert={isNarrow && Boolean(panel)} className="relative isolate flex min-w-0 flex-1 flex-col">
          <div className="relative z-10 shrink-0 bg-surface">
            {deleted && (
              <Notice warning className="m-3">
                This run was deleted; what you see is how it last was.{' '}
                <Link href={runsPath()} className="link">
                  Back to all runs
                </Link>
              </Notice>
            )}
            <ExplanationStrip />
            <Toolbar view={view} />
          </div>
          {/* A run that refers to a template has no shape until it starts, so it is fitted again then. */}
          {view === 'graph' && (
            <GraphView key={String(specOf(run).templates === undefined)} hasRunPanel={!step && Boolean(panel)} />
          )}
          {view === 'tree' && <TreeView />}
          {view === 'timeline' && <TimelineView />}
          {view === 'logs' && <MergedLog address={key} />}
        </div>
        {panel}
      </div>
      {pendingAction && <ActionDialog {...pendingAction} />}
    </>
  );
}
