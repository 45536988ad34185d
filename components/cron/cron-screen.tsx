'use client';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { scheduleTexts, timeZoneOf } from '@/lib/cron/schedule';
import { scheduleInWords } from '@/lib/cron/words';
import { cronPath, templatePath } from '@/lib/format/paths';
import { formatDuration } from '@/lib/format/quantities';
import { formatSlot } from '@/lib/format/time';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { ObjectKey, Stored } from '@/lib/model/objects';
import { EntryScreen } from '../catalog/entry-screen';
import { BlueprintGraph } from '../editor/workflow-preview';
import { RelativeTime } from '../live/time';
import { useLiveValue } from '../live/use-topic';
import { Trends } from '../trends/trends';
import { Link } from '../ui/navigation';
import { Section } from '../ui/section';
import { Notice } from '../ui/states';
import { StatusBadge } from '../ui/status';
import { BackfillList } from './backfill-list';
import { CronActions } from './cron-actions';
import { CronHistory } from './cron-history';
import { inactiveStatus, useNextFirings } from './cron-state';

const FIRINGS_SHOWN = 5;
const OVERLAP_WORDS: Partial<Record<string, string>> = {
  Forbid: 'The new slot is skipped',
  Replace: 'The earlier run is terminated',
};

export function CronScreen(key: ObjectKey): ReactNode {
  return (
    <EntryScreen
      objectKey={key}
      noun="schedule"
      list={{ label: 'Schedules', href: '/cron-workflows' }}
      apiPath={`/api/v1${cronPath(key)}`}
      resource={CRON_WORKFLOW.plural}
      deleteConsequence="No more runs start. Its runs are deleted too, running ones included, except from the history. To pause it, suspend it instead."
      entry={useLiveValue('cron', key)}
      actions={({ object }) => <CronActions cron={object} />}
      overview={({ object: cron, blueprint }) => (
        <>
          {cron.status?.conditions?.map(({ type, message }) => (
            <Notice key={type} warning>
              {message ?? type}
            </Notice>
          ))}
          <BackfillList cron={cron.metadata} />
          <div className="grid gap-6 md:grid-cols-[1fr_22rem]">
            <Rules cron={cron} />
            <Firings cron={cron} />
          </div>
          <Trends query={`namespace:${key.namespace} cron:${key.name}`} />
          <CronHistory cron={cron} />
          <Section title="Graph">
            <div className="h-72 bg-canvas">
              <BlueprintGraph blueprint={blueprint} />
            </div>
          </Section>
        </>
      )}
    />
  );
}

function Rules({ cron }: { cron: Stored<CronWorkflow> }): ReactNode {
  const { concurrencyPolicy = '', startingDeadlineSeconds: graceS, when, stopStrategy, workflowSpec } = cron.spec;
  const ref = workflowSpec.workflowTemplateRef;
  const halt = inactiveStatus(cron);
  const rules = {
    'Time zone': timeZoneOf(cron),
    'If runs overlap': OVERLAP_WORDS[concurrencyPolicy] ?? 'Both run',
    'If a slot is missed': graceS ? `It still runs, up to ${formatDuration(graceS * 1000)} late` : 'It does not run',
    'Only when': when && <code className="font-mono text-code">{when}</code>,
    'Stops when': stopStrategy && <code className="font-mono text-code">{stopStrategy.expression}</code>,
    Template: ref && (
      <Link
        className="link"
        href={templatePath({ name: ref.name, namespace: ref.clusterScope ? '' : cron.metadata.namespace })}
      >
        {ref.name}
      </Link>
    ),
  };
  return (
    <Section title="Schedule" aside={halt && <StatusBadge {...halt} />}>
      <div className="space-y-3 p-4">
        {scheduleTexts(cron.spec).map((text) => (
          <p key={text} className="flex flex-wrap items-center gap-x-3 gap-y-1">
            <span className="text-base font-medium">{scheduleInWords(text)}</span>
            <code className="rounded-sm bg-sunken px-1.5 py-0.5 font-mono text-code">{text}</code>
          </p>
        ))}
        <dl className="space-y-1.5">
          {Object.entries(rules)
            .filter(([, rule]) => rule)
            .map(([name, rule]) => (
              <div key={name} className="flex gap-4">
                <dt className="w-32 shrink-0 text-muted">{name}</dt>
                <dd className="wrap-anywhere">{rule}</dd>
              </div>
            ))}
        </dl>
      </div>
    </Section>
  );
}

function Firings({ cron }: { cron: CronWorkflow }): ReactNode {
  const firings = useNextFirings(cron, FIRINGS_SHOWN);
  const halt = inactiveStatus(cron);
  return (
    <Section title="Next firings" aside={halt && `Not while ${halt.label.toLowerCase()}`}>
      <ol className={clsx('px-4 py-2.5', halt && 'text-muted line-through')}>
        {firings.map((slotMs) => (
          <li key={slotMs} className="flex h-7 items-center justify-between tabular-nums">
            {formatSlot(slotMs, timeZoneOf(cron))}
            <RelativeTime ms={slotMs} className="text-muted" />
          </li>
        ))}
      </ol>
      {firings.length === 0 && <p className="px-4 pb-4 text-muted">It names no time that is still to come.</p>}
    </Section>
  );
}
