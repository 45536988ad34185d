import type { ReactNode } from 'react';
import { formatDuration } from '@/lib/format/quantities';
import { hasPod, type RunNode } from '@/lib/model/node';
import { hasEnded, isFailure, wasPassedOver } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { awaitsRuntimeChoice, isHoldUp, type Wait } from '@/lib/model/waits';
import { falseCondition } from '@/lib/views/caption';
import { usualMs } from '@/lib/views/estimates';
import { ancestorsOf, type Item } from '@/lib/views/item';
import { podOf } from '@/lib/views/names';
import { ignoresImage, RUNTIME_WORDS } from '@/lib/views/origin';
import { formatFraction } from '@/lib/views/progress';
import { lockName } from '@/lib/views/waits';
import { Duration } from '../../live/time';
import { HelpLink } from '../../ui/help-link';
import { ErrorState, Notice } from '../../ui/states';
import { ItemProgress } from '../parts/item-parts';
import { RunLinks } from '../parts/links';
import { StepNames } from '../parts/step-names';
import { WaitText } from '../parts/wait-text';
import { useItemView, useOutline, useRunPage } from '../store/run-store';
import { ApprovalForm } from './approval-form';
import { Command } from './manifest';
import { CodeBlock, Facts, Identifier, Section, Sections, timeFact } from './parts';

/** `node` is the attempt that is shown. */
export function NodeSummary({ item, node }: { item: Item; node?: RunNode }): ReactNode {
  const holdUps = [...new Set([item.node, node])].flatMap((each) =>
    (each?.waits ?? []).filter(isHoldUp).map((wait) => ({ wait, nodeId: each?.id })),
  );
  return (
    <Sections>
      {node && isFailure(node.phase) && node.message && !node.interrupted && (
        <ErrorState title="Why it failed" help="continuing" error={node} />
      )}
      {holdUps.map(({ wait, nodeId }, index) => (
        <Notice key={index}>
          <WaitText wait={wait} nodeId={nodeId} />
          <p>
            <HelpLink topic={awaitsRuntimeChoice(wait) ? 'runtimes' : 'waits'} />
          </p>{' '}
        </Notice>
      ))}
      {node?.type === 'Suspend' && !hasEnded(node.phase) && <ApprovalForm node={node} />}
      {!item.node && <Prerequisites item={item} />}
      {item.node && !hasEnded(item.node.phase) && holdUps.length === 0 && <Progress item={item} />}
      <Condition item={item} node={node} />
      {item.call?.withParam && item.parent?.kind !== 'loop' && (
        <Section title="Loops over">
          <CodeBlock text={item.call.withParam} />
        </Section>
      )}
      <NodeFacts item={item} node={node} />
      {[...(node?.unfilled ?? []), ...(node?.step?.warnings ?? [])].map((warning) => (
        <Notice key={warning}>{warning}</Notice>
      ))}
      {node && hasPod(node) && (
        <>
          <Command node={node} />
          <div className="flex flex-wrap gap-2 empty:hidden">
            <RunLinks scope="pod" node={node} />
            <RunLinks scope="pod-logs" node={node} />
          </div>
        </>
      )}
    </Sections>
  );
}

function Progress({ item }: { item: Item }): ReactNode {
  const view = useItemView(item);
  return (
    <div className="space-y-2">
      <p className="tabular-nums">{view.caption}</p>
      <ItemProgress view={view} className="h-1.5 rounded-full" />
    </div>
  );
}

/** Why a step has no node. */
function Prerequisites({ item }: { item: Item }): ReactNode {
  const { outline } = useOutline();
  const before = item.after.flatMap((id) => outline.find(id) ?? []);
  const open = before.flatMap(({ node }) => (node && !hasEnded(node.phase) ? [node] : []));
  if (outline.status(item).label === 'Not run') return <Notice>The run did not get as far as this step.</Notice>;
  const held = before.every(({ node }) => node) ? holdUpAround(outline.run, item) : undefined;
  return (
    <Notice>
      {open.length > 0 ? (
        <>
          Waiting for <StepNames nodes={open} />
        </>
      ) : before.some(({ node }) => !node) ? (
        `It comes after ${before.map(({ label }) => label).join(', ')}.`
      ) : held ? (
        <WaitText {...held} />
      ) : item.hook ? (
        'It runs when all else has ended.'
      ) : (
        'Its turn has not come.'
      )}
    </Notice>
  );
}

/** What keeps the nearest node around a step, or else the run, from starting more. */
function holdUpAround({ status }: Run, item: Item): { wait: Wait; nodeId?: string } | undefined {
  const around = [...ancestorsOf(item).flatMap(({ node }) => node ?? []), { id: undefined, waits: status.waits }];
  return around.flatMap(({ id, waits = [] }) => waits.filter(isHoldUp).map((wait) => ({ wait, nodeId: id })))[0];
}

function Condition({ item: { call }, node }: { item: Item; node?: RunNode }): ReactNode {
  const passedOver = node !== undefined && wasPassedOver(node.phase);
  const written = node?.phase === 'Omitted' ? (call?.depends ?? call?.dependencies?.join(' && ')) : call?.when;
  const withValues = node && falseCondition(node);
  return (
    <>
      {node?.message && !withValues && (passedOver || node.interrupted) && <Notice>{node.message}</Notice>}
      {written && (
        <Section title={passedOver ? 'Its condition did not hold' : 'Condition'}>
          <CodeBlock text={written} />
        </Section>
      )}
      {withValues && (
        <Section title="With its values">
          <CodeBlock text={withValues} />
        </Section>
      )}
    </>
  );
}

function NodeFacts({ item, node }: { item: Item; node?: RunNode }): ReactNode {
  const { run } = useRunPage();
  const usual = usualMs(useOutline().estimates, run.metadata.name, item.name);
  const ran = node && !wasPassedOver(node.phase) ? node : undefined;
  const { runtime, image, host, ip, resourcesDuration = {} } = node?.step ?? {};
  const { memo, claim } = item.node ?? {};
  const podName = podOf(run, node);
  const ref = node?.templateRef ?? item.call?.templateRef;
  return (
    <Facts
      facts={{
        Template: ref ? `${ref.template}, in ${ref.name}` : item.templateName,
        Started: timeFact(ran?.startedMs),
        Finished: timeFact(ran?.finishedMs),
        Duration: ran && <Duration startMs={ran.startedMs} endMs={ran.finishedMs} />,
        Usually: usual !== undefined && `~${formatDuration(usual)}`,
        Reported: node?.progress && formatFraction(node.progress),
        Message: node?.type === 'Plugin' && node.phase === 'Succeeded' && node.message,
        'Exit code': node?.outputs?.exitCode,
        'Runs in': node?.type === 'Plugin' && runtime === 'server' ? 'its plugin' : runtime && RUNTIME_WORDS[runtime],
        Image: image && (ignoresImage(runtime) ? `${image} (not used)` : <Identifier text={image} />),
        Host: host,
        Address: ip,
        Resources: Object.entries(resourcesDuration)
          .filter(([, seconds]) => seconds > 0)
          .map(([resource, seconds]) => `${formatDuration(seconds * 1000)} × ${resource}`)
          .join(', '),
        Cache: memo && `${memo.hit ? 'Hit' : 'Miss'} for ${memo.key} in ${memo.cacheName}`,
        Holds: claim?.held && item.node && !hasEnded(item.node.phase) && claim.locks.map(lockName).join(', '),
        'Pod name': podName && <Identifier text={podName} />,
        'Node ID': node && <Identifier text={node.id} />,
      }}
    />
  );
}
