import { type ReactNode, useState } from 'react';
import { hasLog, isBoundary, type RunNode } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { historyOf } from '@/lib/views/attempts';
import { nodeEvents } from '@/lib/views/events';
import type { Item } from '@/lib/views/item';
import { neverStarted } from '@/lib/views/logs';
import { podOf } from '@/lib/views/names';
import { nodeStatus } from '@/lib/views/status';
import type { PanelTab } from '@/lib/views/view-state';
import { StepLog } from '../../logs/step-log';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { StatusGlyph } from '../../ui/status';
import { MergedLog } from '../parts/merged-log';
import { useOutline, useRunPage } from '../store/run-store';
import { EventList } from './event-list';
import { InputsOutputs } from './inputs-outputs';
import { ManifestTab } from './manifest';
import { NodeSummary } from './node-summary';
import { EmptyMessage } from './parts';
import { SidePanel } from './side-panel';
import { StepHeader } from './step-header';

const TABS: readonly PanelTab[] = ['summary', 'logs', 'io', 'events', 'yaml'];

/** Give it a step, not an attempt, and key it by that. */
export function NodePanel({ item }: { item: Item }): ReactNode {
  const { run, retired, state } = useRunPage();
  const { outline } = useOutline();
  const tries = historyOf(run.nodes, retired, item);
  const isMeant = ({ id, epoch }: RunNode): boolean =>
    id === state.nodeId && epoch === (state.epoch ?? run.nodes.get(id)?.epoch);
  const node = tries.findLast(isMeant) ?? (item.node && tries.at(-1));
  // Chosen once, so that the tab does not change under the reader when the step ends.
  const [defaultTab] = useState(() => firstTabOf(node));
  const tab = TABS.find((each) => each === state.panel) ?? defaultTab;
  const { status, label } = node && node !== tries.at(-1) ? nodeStatus(node) : outline.status(item);
  const heading = (
    <>
      <StatusGlyph status={status} />
      <MiddleTruncate text={item.label} />
    </>
  );
  const lead = <StepHeader item={item} status={label} tries={tries} shown={node} />;
  return (
    <SidePanel label="Step" heading={heading} lead={lead} tabs={TABS} tab={tab}>
      <TabBody key={`${item.id} ${node?.id} ${node?.epoch}`} tab={tab} item={item} node={node} />
    </SidePanel>
  );
}

function firstTabOf(node: RunNode | undefined): PanelTab {
  return node && hasLog(node) && (isFailure(node.phase) || node.phase === 'Running') ? 'logs' : 'summary';
}

function TabBody({ tab, item, node }: { tab: PanelTab; item: Item; node?: RunNode }): ReactNode {
  const { run } = useRunPage();
  if (tab === 'summary') return <NodeSummary item={item} node={node} />;
  if (tab === 'yaml') return <ManifestTab item={item} node={node} />;
  if (!node) return <EmptyMessage>This step has not started.</EmptyMessage>;
  if (tab === 'logs') return <Logs node={node} />;
  if (tab === 'io') return <InputsOutputs item={item} node={node} />;
  return <EventList own={nodeEvents(node)} kind="Pod" name={podOf(run, node)} />;
}

function Logs({ node }: { node: RunNode }): ReactNode {
  const { key, run, state, update } = useRunPage();
  const pod = node.type === 'Container' ? run.nodes.get(node.parentId) : node;
  if (isBoundary(node) || node.type === 'TaskGroup') return <MergedLog address={{ ...key, nodeId: node.id }} />;
  if (!pod || !hasLog(pod)) return <EmptyMessage>{whyNoLog(node)}</EmptyMessage>;
  const container = state.container ?? (pod === node ? undefined : node.name.slice(pod.name.length + 1));
  const address = { ...key, nodeId: pod.id, epoch: pod.epoch, container };
  const pinned = { nodeId: node.id, epoch: node.epoch, panel: 'logs' } as const;
  return (
    <StepLog
      key={container}
      address={address}
      line={state.line}
      emptyReason={whyEmpty(pod)}
      onLine={(line) => update({ ...pinned, line })}
      onContainer={(name) => update({ ...pinned, container: name, line: undefined })}
    />
  );
}

function whyEmpty(pod: RunNode): string | undefined {
  if (neverStarted(pod)) return 'This step ended before its command started.';
  return pod.phase === 'Pending' ? 'This step has not started.' : undefined;
}

function whyNoLog({ type, phase, step, reusedFrom, memo }: RunNode): string {
  if (reusedFrom !== undefined || memo?.hit) return 'This step did not run: an earlier result was used.';
  if (type === 'Suspend' || type === 'HTTP') return 'This step runs no container, so it has no log.';
  if (type === 'Plugin' && step) return 'The plugin runs apart from this step, and has a log of its own.';
  return hasEnded(phase) ? 'This step did not run.' : 'This step has not started.';
}
