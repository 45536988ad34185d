import type { ReactNode } from 'react';
import { formatCount } from '@/lib/format/quantities';
import { RUN_PHASES, type RunPhase } from '@/lib/model/phases';
import type { PhaseCounts } from '@/lib/model/run-query';
import type { Status } from '@/lib/views/status';
import { Button } from '../ui/button';
import { StatusGlyph } from '../ui/status';

const GLYPHS: Record<RunPhase, Status> = {
  Pending: 'waiting',
  Running: 'running',
  Succeeded: 'succeeded',
  Failed: 'failed',
  Error: 'error',
};

/** The list's own words are finer than Argo's phases. */
const INCLUDED: Partial<Record<RunPhase, string>> = {
  Pending: 'Runs that wait to start',
  Running: 'Includes runs that wait, are suspended or need approval',
  Failed: 'Includes runs that were stopped or terminated',
};

interface PhaseFilterProps {
  counts: PhaseCounts | undefined;
  chosen: readonly RunPhase[];
  onChange: (phases: RunPhase[]) => void;
}

export function PhaseFilter({ counts, chosen, onChange }: PhaseFilterProps): ReactNode {
  const toggle = (phase: RunPhase): void =>
    onChange(RUN_PHASES.filter((each) => chosen.includes(each) !== (each === phase)));
  return (
    <fieldset aria-label="Filter by phase" className="flex gap-0.5 max-md:w-full max-md:justify-between">
      {RUN_PHASES.map((phase) => (
        <Button
          key={phase}
          variant="ghost"
          size="lg"
          className="px-2!"
          tooltip={INCLUDED[phase]}
          aria-pressed={chosen.includes(phase)}
          onClick={() => toggle(phase)}
        >
          <StatusGlyph status={GLYPHS[phase]} decorative still className="size-3.5" />
          <span className="max-lg:sr-only">{phase}</span>{' '}
          <span className="min-w-2 font-normal text-text tabular-nums">{counts && formatCount(counts[phase])}</span>
        </Button>
      ))}
    </fieldset>
  );
}
