'use client';
import type { ReactNode } from 'react';
import { RUNTIME_EFFECTS } from '@/lib/api/runtimes';
import type { RuntimeStatus } from '@/lib/api/settings';
import { RuntimeChoiceButton, useRuntimeStatus } from '../shell/runtime-choice';
import { PageHeader } from '../ui/page-header';
import { Section } from '../ui/section';
import { ErrorState, Notice } from '../ui/states';
import { StorageSection } from './storage-section';

const CHOICE_NOTES: Record<RuntimeStatus['choice'], string | undefined> = {
  flag: 'Chosen by --runtime or HEADWAY_RUNTIME',
  saved: 'Your choice, kept in the data folder',
  needed: 'Not chosen yet',
  unneeded: undefined,
};

export function SettingsScreen(): ReactNode {
  const { data, error } = useRuntimeStatus();
  return (
    <>
      <PageHeader title="Settings" />
      <div className="flex-1 overflow-y-auto">
        <div className="mx-auto w-full max-w-3xl space-y-4 p-4 md:py-6">
          {error && <ErrorState title="The runtime could not be read" help="runtimes" error={error} />}
          {data && <RuntimeSection status={data} />}
          <StorageSection />
        </div>
      </div>
    </>
  );
}

function RuntimeSection({ status }: { status: RuntimeStatus }): ReactNode {
  const { runtime, choice, problems } = status;
  return (
    <Section title="Runtime" aside={CHOICE_NOTES[choice]}>
      <div className="space-y-3 p-4">
        <p>
          {choice === 'needed'
            ? `No container engine works here, so steps that need an image wait. If you allow it, they ${RUNTIME_EFFECTS[runtime]}.`
            : `Steps ${RUNTIME_EFFECTS[runtime]}.`}
        </p>
        {problems.map((problem) => (
          <Notice key={problem} warning>
            <p className="first-letter:uppercase">{problem}</p>
          </Notice>
        ))}
        <RuntimeChoiceButton key={choice} status={status} />
      </div>
    </Section>
  );
}
