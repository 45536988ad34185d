import clsx from 'clsx';
import { RotateCcw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { RunNode } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { historyOf } from '@/lib/views/attempts';
import { nodeEvents } from '@/lib/views/events';
import { ancestorsOf, type Item } from '@/lib/views/item';
import { podOf } from '@/lib/views/names';
import { nodeStatus } from '@/lib/views/status';
import type { PanelTab } from '@/lib/views/view-state';
import { MergedLog } from '../../logs/merged-log';
import { StepLog } from '../../logs/step-log';
import { Button } from '../../ui/button';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { StatusGlyph } from '../../ui/status';
import { useOutline } from '../outline-context';
import { useRunPage } from '../run-context';
import { EventList } from './event-list';
import { InputsOutputs } from './inputs-outputs';
import { ManifestTab } from './manifest';
import { NodeSummary } from './node-summary';
import { Nothing } from './parts';
import { SidePanel } from './side-panel';

const TABS: readonly PanelTab[] = ['summary', 'logs', 'io', 'events', 'yaml'];

/** Give it a step, not an attempt, and key it by that. */
export function NodePanel({ item }: { item: Item }): ReactNode {
  const { run, retired, state } = useRunPage();
  const { outline } = useOutline();
  const tries = historyOf(run.nodes, retired, item);
  const isMeant = ({ id, epoch }: RunNode): boolean => id === state.nodeId && epoch === (state.epoch ?? run.nodes.get(id)?.epoch);
  const node = tries.findLast(isMeant) ?? (item.node && tries.at(-1));
  // Chosen once, so that the tab does not change under the reader when the step ends.
  const [usualTab] = useState(() => firstTabOf(node));
  const tab = TABS.find((each) => each === state.panel) ?? usualTab;
  const heading = (
    <>
      <StatusGlyph status={outline.status(item).status} />
      <MiddleTruncate text={item.label} />
    </>
  );
  const lead = <Lead item={item} tries={tries} shown={node} />;
  return (
    <SidePanel label="Step" heading={heading} lead={lead} tabs={TABS} tab={tab}>
      <TabBody key={`${item.id} ${node?.id} ${node?.epoch}`} tab={tab} item={item} node={node} />
    </SidePanel>
  );
}

function firstTabOf(node: RunNode | undefined): PanelTab {
  const hasLog = node?.type === 'Pod' && node.step !== undefined;
  return hasLog && (isFailure(node.phase) || node.phase === 'Running') ? 'logs' : 'summary';
}

function TabBody({ tab, item, node }: { tab: PanelTab; item: Item; node?: RunNode }): ReactNode {
  const { run } = useRunPage();
  if (tab === 'summary') return <NodeSummary item={item} node={node} />;
  if (tab === 'yaml') return <ManifestTab item={item} node={node} />;
  if (!node) return <Nothing>This step has not started.</Nothing>;
  if (tab === 'logs') return <Logs node={node} />;
  if (tab === 'io') return <InputsOutputs item={item} node={node} />;
  return <EventList own={nodeEvents(node)} kind="Pod" name={podOf(run, node)} />;
}

function Logs({ node }: { node: RunNode }): ReactNode {
  const { key, run, state, update } = useRunPage();
  const pod = node.type === 'Container' ? run.nodes.get(node.parentId) : node;
  if (pod?.type !== 'Pod') {
    const hasSteps = node.declared !== undefined;
    return hasSteps ? (
      <MergedLog address={{ ...key, nodeId: node.id }} />
    ) : (
      <Nothing>This step runs no container, so it has no log.</Nothing>
    );
  }
  if (!pod.step)
    return <Nothing>{hasEnded(pod.phase) ? 'This step did not run.' : 'This step has not started.'}</Nothing>;
  const container = state.container ?? (pod === node ? undefined : node.name.slice(pod.name.length + 1));
  const address = { ...key, nodeId: pod.id, epoch: pod.epoch, container };
  const pinned = { nodeId: node.id, epoch: node.epoch, panel: 'logs' } as const;
  return (
    <StepLog
      key={container}
      address={address}
      line={state.line}
      onLine={(line) => update({ ...pinned, line })}
      onContainer={(name) => update({ ...pinned, container: name, line: undefined })}
    />
  );
}

/** Where the step stands in the run, its attempts, and the way to run it again. */
function Lead({ item, tries, shown }: { item: Item; tries: readonly RunNode[]; shown?: RunNode }): ReactNode {
  const { run, summary, rights, unreachable, ask, update } = useRunPage();
  const { outline, select } = useOutline();
  const around = ancestorsOf(item).filter(({ parent, hook, node }) => (parent || hook) && node?.role !== 'attempt');
  const from = hasEnded(run.status.phase) && rights.update && !summary.historical ? item.node : undefined;
  return (
    <div className="shrink-0 space-y-2 px-4 pb-1">
      <div className="flex min-h-6 items-center gap-2 pl-6 text-xs text-muted">
        <p className="min-w-0 flex-1 truncate">
          {outline.status(item).label}
          {around.toReversed().map(({ id, label }, index) => (
            <span key={id}>
              {index === 0 ? ' · in ' : ' › '}
              <button type="button" className="hover:text-text hover:underline" onClick={() => select(id)}>
                {label}
              </button>
            </span>
          ))}
        </p>
        {from && (
          <Button
            size="sm"
            icon={RotateCcw}
            disabledReason={unreachable}
            onClick={() => ask({ action: 'retry', from })}
            className="text-text"
          >
            Retry from here
          </Button>
        )}
      </div>
      {tries.length > (item.node ? 1 : 0) && (
        <fieldset aria-label="Attempts" className="flex max-h-20 min-w-0 flex-wrap gap-1 overflow-y-auto p-0.5">
          {tries.map((each, index) => (
            <button
              key={`${each.id} ${each.epoch}`}
              type="button"
              aria-pressed={each === shown}
              onClick={() => update({ nodeId: each.id, epoch: each.epoch, line: undefined })}
              className={clsx(
                'flex h-6 items-center gap-1 rounded-md border pr-2 pl-1.5 text-xs font-medium',
                each === shown ? 'border-border-strong bg-sunken' : 'text-muted hover:text-text',
              )}
            >
              <StatusGlyph status={nodeStatus(each).status} className="size-3.5" />
              Attempt {index + 1}
            </button>
          ))}
        </fieldset>
      )}
    </div>
  );
}
