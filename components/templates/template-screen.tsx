'use client';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { submitTemplatePath, templatePath } from '@/lib/format/paths';
import { templateKind } from '@/lib/model/kinds';
import type { ObjectKey } from '@/lib/model/objects';
import { type Parameter, parameterText } from '@/lib/model/template';
import { withTerm } from '@/lib/query/terms';
import { EntryScreen } from '../catalog/entry-screen';
import { BlueprintGraph } from '../editor/workflow-preview';
import { useLiveValue } from '../live/use-topic';
import { toStartRuns, useBlockedReason } from '../shell/rights';
import { Trends } from '../trends/trends';
import { Badge } from '../ui/badge';
import { ButtonLink } from '../ui/button';
import { Section } from '../ui/section';

export function TemplateScreen(key: ObjectKey): ReactNode {
  // A cluster template's form asks for the namespace.
  const blockedReason = useBlockedReason(...(key.namespace ? [toStartRuns(key.namespace)] : []));
  return (
    <EntryScreen
      objectKey={key}
      noun="template"
      list={{ label: 'Templates', href: '/workflow-templates' }}
      apiPath={`/api/v1${templatePath(key)}`}
      resource={templateKind(key.namespace === '').plural}
      deleteConsequence="Its runs stay. Schedules and workflows that refer to it can no longer start."
      entry={useLiveValue('template', key)}
      actions={() => (
        <ButtonLink href={submitTemplatePath(key)} variant="primary" icon={Play} disabledReason={blockedReason}>
          Run…
        </ButtonLink>
      )}
      overview={({ blueprint }) => (
        <>
          <div className="grid gap-6 md:grid-cols-[1fr_20rem]">
            <Section title="Graph">
              <div className="h-72 bg-canvas">
                <BlueprintGraph blueprint={blueprint} />
              </div>
            </Section>
            <Section title="Parameters">
              <Parameters parameters={blueprint.spec.arguments?.parameters ?? []} />
            </Section>
          </div>
          <Trends
            query={withTerm(
              `template:${key.namespace ? 'namespaced' : 'cluster'}/${key.name}`,
              'namespace',
              key.namespace,
            )}
          />
        </>
      )}
    />
  );
}

function Parameters({ parameters }: { parameters: readonly Parameter[] }): ReactNode {
  if (parameters.length === 0) return <p className="m-auto p-6 text-muted">It takes no parameters.</p>;
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- it scrolls, so the keyboard must reach it
    <ul tabIndex={0} className="divide-y overflow-y-auto -outline-offset-2 md:max-h-72">
      {parameters.map(({ name, description, enum: choices, default: fallback, value = fallback, valueFrom }) => (
        <li key={name} className="space-y-1 px-4 py-2.5 wrap-anywhere">
          <div className="flex justify-between gap-3 font-mono text-code">
            <span className="shrink-0 font-medium">{name}</span>
            <span className="truncate text-muted">
              {value !== undefined ? parameterText(value) : valueFrom ? 'from a ConfigMap' : 'required'}
            </span>
          </div>
          {description && <p className="text-xs text-muted">{description}</p>}
          {choices && (
            <div className="flex flex-wrap gap-1">
              {choices.map(parameterText).map((choice) => (
                <Badge key={choice}>{choice}</Badge>
              ))}
            </div>
          )}
        </li>
      ))}
    </ul>
  );
}
