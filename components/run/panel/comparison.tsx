import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { runApiPath } from '@/lib/format/paths';
import { formatDuration, plural } from '@/lib/format/quantities';
import type { Comparison, Difference, StepComparison, StepSide } from '@/lib/views/comparison';
import { api } from '../../ui/api';
import { ErrorState } from '../../ui/states';
import { StatusGlyph } from '../../ui/status';
import { TextDiff } from '../../ui/text-diff';
import { useRunPage } from '../store/run-store';
import { Section, Sections } from './parts';

const SHOWN_STEPS = 100;
/** The server reads both runs whole, so an open run is compared again only this many times on its way. */
const REFRESHES = 20;

export function ComparisonTab({ original }: { original: string }): ReactNode {
  const { key, summary } = useRunPage();
  const stage = Math.floor((Math.floor(summary.work.done) / summary.work.total) * REFRESHES);
  const { data, error } = useQuery({
    queryKey: ['comparison', summary.uid, stage, summary.finishedMs],
    queryFn: ({ signal }) => api<Comparison>(runApiPath(key, 'comparison'), { signal }),
    placeholderData: keepPreviousData,
  });
  if (error) return <ErrorState title={`Could not compare with ${original}`} error={error} className="m-4" />;
  if (!data) return null;
  const { parameters, steps, sameSteps } = data;
  const rest = [
    steps.length > SHOWN_STEPS && `${plural(steps.length - SHOWN_STEPS, 'more step')} differ.`,
    sameSteps > 0 && `No difference in ${plural(sameSteps, 'step')}${summary.finishedMs ? '' : ' so far'}.`,
  ];
  return (
    <Sections>
      <p className="text-muted wrap-anywhere">From {original} to this run.</p>
      <Section title="Parameters">
        {parameters.length === 0 ? <p>The same.</p> : <Differences differences={parameters} />}
      </Section>
      <Section title="Steps">
        {steps.slice(0, SHOWN_STEPS).map((step, index) => (
          <Step key={index} {...step} />
        ))}
        <p className="text-muted">{rest.filter(Boolean).join(' ')}</p>
      </Section>
    </Sections>
  );
}

function Step({ nodeId, label, before, after, inputs, outputs, uncompared }: StepComparison): ReactNode {
  const { open } = useRunPage();
  return (
    <div className="card space-y-2 p-2.5">
      <div className="flex items-center gap-2">
        <button
          type="button"
          disabled={!nodeId}
          onClick={() => open(nodeId)}
          className="min-w-0 flex-1 truncate text-left font-medium enabled:hover:underline"
        >
          {label}
        </button>
        <Side side={before} />
        <ArrowRight aria-label="then" className="size-3 shrink-0 text-muted" />
        <Side side={after} />
      </div>
      <Differences differences={inputs} kind="input" />
      <Differences differences={outputs} kind="output" />
      {uncompared.map(({ name, reason }) => (
        <p key={name} className="text-xs text-muted wrap-anywhere">
          The artifact {name} was not compared: {reason}.
        </p>
      ))}
    </div>
  );
}

function Side({ side }: { side?: StepSide }): ReactNode {
  return (
    <span className="flex shrink-0 items-center gap-1 text-xs text-muted tabular-nums">
      {side ? <StatusGlyph status={side.status.status} className="size-3.5" /> : 'did not run'}
      {side?.durationMs !== undefined && formatDuration(side.durationMs)}
    </span>
  );
}

function Differences({ differences, kind }: { differences: readonly Difference[]; kind?: string }): ReactNode {
  return differences.map(({ name, before, after }) => (
    <div key={name} className="space-y-1">
      <p className="text-xs">
        {name} <span className="text-muted">{kind}</span>
      </p>
      <TextDiff before={before} after={after} />
    </div>
  ));
}
