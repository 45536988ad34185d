import type { ReactNode } from 'react';
import { runsPath } from '@/lib/format/paths';
import { formatDuration, plural } from '@/lib/format/quantities';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { retryCount, specOf } from '@/lib/model/run';
import { runEvents } from '@/lib/views/events';
import { lastAction, personIn, RUNTIME_WORDS } from '@/lib/views/origin';
import { runStatus } from '@/lib/views/status';
import type { PanelTab } from '@/lib/views/view-state';
import { runReason } from '@/lib/views/waits';
import { RunDuration } from '../../live/time';
import { Badge } from '../../ui/badge';
import { Link } from '../../ui/navigation';
import { Notice } from '../../ui/states';
import { RunLinks } from '../parts/links';
import { useOutline, useRunPage } from '../store/run-store';
import { ComparisonTab } from './comparison';
import { EventList } from './event-list';
import { Values } from './inputs-outputs';
import { WorkflowManifest } from './manifest';
import { Facts, Identifier, Section, Sections, timeFact } from './parts';
import { SidePanel } from './side-panel';

export function RunPanel({ tab: wanted }: { tab: PanelTab }): ReactNode {
  const { run, retired, summary } = useRunPage();
  const original = summary.labels[LABEL.resubmittedFrom];
  const tabs: PanelTab[] = original ? ['summary', 'compare', 'events', 'yaml'] : ['summary', 'events', 'yaml'];
  const tab = tabs.includes(wanted) ? wanted : 'summary';
  return (
    <SidePanel label="Run details" heading="Run details" tabs={tabs} tab={tab}>
      {tab === 'summary' && <RunSummary />}
      {tab === 'compare' && original && <ComparisonTab original={original} />}
      {tab === 'events' && (
        <EventList own={runEvents(run, retired, runStatus(summary))} kind="Workflow" name={summary.name} />
      )}
      {tab === 'yaml' && <WorkflowManifest />}
    </SidePanel>
  );
}

function RunSummary(): ReactNode {
  const { run, summary } = useRunPage();
  const { estimates } = useOutline();
  const { startedMs, finishedMs, labels, annotations } = summary;
  const { outputs, conditions = [] } = run.status;
  const retries = retryCount(run.status);
  const description = annotations[ANNOTATION.description];
  const parameters = specOf(run).arguments?.parameters ?? [];
  return (
    <Sections>
      {description && <p className="whitespace-pre-line wrap-anywhere">{description}</p>}
      {conditions.map(({ type, status, message }) => (
        <Notice key={type} warning>
          <span className="font-medium">{type}</span>: {message ?? status}
        </Notice>
      ))}
      <Facts
        facts={{
          Name: <Identifier text={summary.name} />,
          Namespace: summary.namespace,
          Phase: summary.phase,
          Message: summary.failure ? runReason(summary, 0) : summary.message,
          Started: timeFact(startedMs),
          Finished: timeFact(finishedMs),
          Duration: startedMs !== undefined && <RunDuration run={summary} />,
          Usually:
            estimates && `~${formatDuration(estimates.runMs)}, going by ${plural(estimates.runCount, 'earlier run')}`,
          Retried: retries > 0 && plural(retries, 'time'),
          'Steps run in': summary.runtimes.map((runtime) => RUNTIME_WORDS[runtime]).join(', '),
          'Created by': personIn(labels, 'creator'),
          'Last action': lastAction(run),
          UID: <Identifier text={summary.uid} />,
        }}
      />
      {parameters.length > 0 && (
        <Section title="Parameters">
          <Values parameters={parameters} />
        </Section>
      )}
      {Boolean(outputs?.parameters?.length) && (
        <Section title="Outputs">
          <Values parameters={outputs?.parameters} />
        </Section>
      )}
      {Object.keys(labels).length > 0 && (
        <Section title="Labels">
          <div className="flex flex-wrap gap-1.5">
            {Object.entries(labels).map(([key, value]) => (
              <Link key={key} href={runsPath(`label:${key}=${value}`)} className="max-w-full rounded-sm">
                <Badge className="hover:text-text">{`${key}=${value}`}</Badge>
              </Link>
            ))}
          </div>
        </Section>
      )}
      <div className="flex flex-wrap gap-2 empty:hidden md:hidden">
        <RunLinks scope="workflow" />
      </div>
    </Sections>
  );
}
