import clsx from 'clsx';
import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { type Concern, KIND_LABELS, KIND_STATUS } from '@/lib/attention/concern';
import { formatDuration, plural } from '@/lib/format/quantities';
import { hasEnded, isFailure } from '@/lib/model/phases';
import { retryCount } from '@/lib/model/run';
import { awaitsRuntimeChoice } from '@/lib/model/waits';
import {
  type BlockerGroup,
  blockersOf,
  type FailureGroup,
  failureGroups,
  failureText,
  isWorthShowing,
  runningSteps,
  sampleFailures,
} from '@/lib/views/explanation';
import { earlierFailures } from '@/lib/views/failures';
import { stepPath } from '@/lib/views/names';
import { nodeStatus, runStatus, type Status } from '@/lib/views/status';
import { useNow } from '../../live/use-now';
import { RuntimeChoiceButton, useRuntimeStatus } from '../../shell/runtime-choice';
import { Button, IconButton } from '../../ui/button';
import { HelpLink } from '../../ui/help-link';
import { StatusGlyph } from '../../ui/status';
import { StepNames } from '../parts/step-names';
import { WaitText } from '../parts/wait-text';
import { useOutline, useRunPage } from '../store/run-store';
import { useConcerns } from '../store/use-concerns';
import { FailureLogs } from './failure-logs';
import { useNoShrink } from './use-no-shrink';

const SHOWN_GROUPS = 3;
const SHOWN_LOGS = 3;

/** Shows the root failures and blocking waits, or else what is running. */
export function ExplanationStrip(): ReactNode {
  const { run, writeWait } = useRunPage();
  const [showsAll, setShowsAll] = useState(false);
  const [showsLogs, setShowsLogs] = useState(true);
  const failures = useMemo(() => failureGroups(run.nodes), [run.nodes]);
  const nowMs = useNow();
  const blockers = useMemo(() => blockersOf(run, writeWait), [run, writeWait]).filter(([{ wait }]) =>
    isWorthShowing(wait, nowMs),
  );
  const ref = useNoShrink(`${showsLogs} ${run.status.epoch}`);
  const { phase, stuck, conditions = [] } = run.status;
  const concerns = useConcerns().filter(({ kind }) => kind !== 'stuck' || !stuck);
  const limit = showsAll ? Infinity : SHOWN_GROUPS;
  const hidden = Math.max(0, failures.length - limit) + Math.max(0, blockers.length - limit);
  const withLogs = phase === 'Succeeded' ? [] : sampleFailures(failures, SHOWN_LOGS);
  const faults = conditions.filter(({ type, status }) => status === 'True' && /Error$|Unavailable$/.test(type));

  return (
    <section ref={ref} aria-label="Explanation" className="relative max-h-[45dvh] overflow-y-auto border-b px-4 py-2">
      <ul className="space-y-0.5 pr-7">
        {stuck && (
          <Finding status="error">
            <strong className="font-medium">Stuck.</strong> {stuck.cause} {stuck.wayOut}
          </Finding>
        )}
        {concerns.map((concern) => (
          <Concerned key={concern.id} concern={concern} />
        ))}
        {faults.map(({ type, message }) => (
          <Finding key={type} status="error">
            {message ?? type}
          </Finding>
        ))}
        <RunOutcomeLine isExplained={failures.length + blockers.length > 0} />
        {blockers.slice(0, limit).map((group, index) => (
          <Blocked key={index} group={group} />
        ))}
        {failures.slice(0, limit).map((group) => (
          <Failed key={group.nodes[0]?.id} group={group} tolerated={phase === 'Succeeded'} />
        ))}
        <EarlierFailures />
      </ul>
      {hidden > 0 && (
        <button type="button" className="link ml-6" onClick={() => setShowsAll(true)}>
          {plural(hidden, 'other cause')}
        </button>
      )}
      {withLogs.length > 0 && (
        <IconButton
          size="sm"
          icon={showsLogs ? ChevronUp : ChevronDown}
          label={showsLogs ? 'Hide the last log lines' : 'Show the last log lines'}
          onClick={() => setShowsLogs(!showsLogs)}
          className="absolute top-2 right-4"
        />
      )}
      {withLogs.length > 0 && showsLogs && <FailureLogs nodes={withLogs} />}
    </section>
  );
}

/** One line of the strip. */
function Finding(props: { status: Status; action?: ReactNode; isWhole?: boolean; children: ReactNode }): ReactNode {
  return (
    <li className="flex items-start gap-2">
      <StatusGlyph status={props.status} decorative className="mt-1" />
      <p className={clsx('min-w-0 py-0.5 wrap-anywhere', !props.isWhole && 'line-clamp-4')}>{props.children}</p>
      {props.action}
    </li>
  );
}

function Concerned({ concern: { kind, name, step, cause, evidence, wayOut } }: { concern: Concern }): ReactNode {
  const title = kind === 'schedule' ? `It holds up the schedule ${name}` : KIND_LABELS[kind];
  return (
    <Finding status={KIND_STATUS[kind]} isWhole>
      <strong className="font-medium">
        {title}
        {step && kind !== 'stuck' && `: ${step}`}.
      </strong>{' '}
      {cause} {kind !== 'schedule' && [...evidence.map(({ text }) => text), wayOut].join(' ')}
    </Finding>
  );
}

/** The run's overall state, where its failures and waits do not explain it. */
function RunOutcomeLine({ isExplained }: { isExplained: boolean }): ReactNode {
  const { run, summary } = useRunPage();
  const { estimates } = useOutline();
  const { status, label } = runStatus(summary);
  const { phase, message, shutdown, work, startedMs = 0, finishedMs = 0 } = summary;
  if (phase === 'Succeeded' && retryCount(run.status) > 0) {
    return (
      <Finding status={status}>
        Finished {plural(work.total, 'step')} after {plural(retryCount(run.status), 'retry', 'retries')}
      </Finding>
    );
  }
  if (phase === 'Succeeded') {
    return (
      <Finding status={status}>
        Finished {plural(work.total, 'step')} in {formatDuration(finishedMs - startedMs)}
        {estimates && <span className="text-muted">; it usually takes ~{formatDuration(estimates.runMs)}</span>}
      </Finding>
    );
  }
  if (hasEnded(phase)) {
    const isOwnCause = !isExplained || run.status.halt !== undefined;
    const text = shutdown && isFailure(phase) ? `${label} on request` : (message ?? label);
    return isOwnCause && <Finding status={status}>{text}</Finding>;
  }
  const running = runningSteps(run.nodes);
  if (running.length === 0) return !isExplained && <Finding status={status}>{label}</Finding>;
  return (
    <Finding status="running">
      Running <StepNames nodes={running} />
    </Finding>
  );
}

function Blocked({ group }: { group: BlockerGroup }): ReactNode {
  const { open } = useRunPage();
  const [{ wait, node }] = group;
  const review = node && wait.kind === 'person' && wait.reason === 'approval' && (
    <Button
      size="sm"
      variant="primary"
      className="ml-1"
      data-reviews
      onClick={() => open(node.id, { panel: 'summary' })}
    >
      Review
    </Button>
  );
  const help = (wait.kind === 'write' || wait.kind === 'controller') && <HelpLink topic="server" />;
  return (
    <Finding
      status={wait.kind === 'person' ? 'suspended' : wait.kind === 'write' ? 'error' : 'waiting'}
      action={awaitsRuntimeChoice(wait) ? <AllowRuntime /> : review || help}
    >
      {node && (
        <>
          <StepNames nodes={group.flatMap((each) => each.node ?? [])} />
          {': '}
        </>
      )}
      <WaitText wait={wait} nodeId={node?.id} />
    </Finding>
  );
}

function AllowRuntime(): ReactNode {
  const { data } = useRuntimeStatus();
  return data?.choice === 'needed' && <RuntimeChoiceButton status={data} size="sm" />;
}

function Failed({ group: { nodes, message }, tolerated }: { group: FailureGroup; tolerated: boolean }): ReactNode {
  return (
    <Finding status={nodes[0] ? nodeStatus(nodes[0]).status : 'failed'}>
      <StepNames nodes={nodes} /> failed{tolerated && ', which the workflow allows'}:{' '}
      <span className="text-failed">{message}</span>
    </Finding>
  );
}

/** What the retries were for. */
function EarlierFailures(): ReactNode {
  const { run, retired, open } = useRunPage();
  const [last, ...others] = useMemo(() => earlierFailures(retired), [retired]);
  return (
    last && (
      <Finding status="stopped">
        <span className="text-muted">Before a retry, </span>
        <button type="button" className="link" onClick={() => open(last.id, { epoch: last.epoch, panel: undefined })}>
          {stepPath(run.nodes, last)}
        </button>
        <span className="text-muted"> failed: {failureText(last)}</span>
        {others.length > 0 && (
          <button type="button" className="link ml-2" onClick={() => open(undefined, { panel: 'events' })}>
            {plural(others.length, 'more failure')}
          </button>
        )}
      </Finding>
    )
  );
}
