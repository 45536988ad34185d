'use client';
import { FileQuestion, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { runPath, templatePath } from '@/lib/format/paths';
import { quoted } from '@/lib/language/errors';
import { didYouMean } from '@/lib/language/suggest';
import { ANNOTATION } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { ObjectKey, StringMap } from '@/lib/model/objects';
import type { Parameter } from '@/lib/model/template';
import { BlueprintGraph } from '../editor/workflow-preview';
import { useLiveValue } from '../live/use-topic';
import { toStartRuns, useBlockedReason } from '../shell/rights';
import { Button, ButtonLink } from '../ui/button';
import { Field, Input, Select } from '../ui/inputs';
import { useNavigate } from '../ui/navigation';
import { PageHeader } from '../ui/page-header';
import { ParameterForm, toAssignments, withDefaults } from '../ui/parameter-form';
import { EmptyState, ErrorState, Notice, Skeleton } from '../ui/states';
import { useAction } from '../ui/use-action';
import { submitFrom } from './requests';
import { RuntimeNote } from './runtime-note';

interface Choices {
  readonly namespace: string;
  readonly parameters: StringMap;
  readonly entrypoint?: string;
  readonly labels?: string;
}

export function TemplateForm({ template, prefilled }: { template: ObjectKey; prefilled: Choices }): ReactNode {
  const { value: entry, fault } = useLiveValue('template', template);
  const [choices, setChoices] = useState(prefilled);
  const crumbs = [
    { label: 'Templates', href: '/workflow-templates' },
    { label: template.name, href: templatePath(template) },
  ];
  const spec = typeof entry === 'object' && {
    ...entry.blueprint.spec,
    entrypoint: choices.entrypoint ?? entry.blueprint.spec.entrypoint,
  };
  return (
    <>
      <PageHeader crumbs={crumbs} title="New run" />
      {fault ? (
        <ErrorState title="The template could not be loaded" error={fault} className="m-4" />
      ) : entry === 'absent' ? (
        <EmptyState
          icon={FileQuestion}
          help="templates"
          title={`There is no template “${template.name}”`}
          actions={<ButtonLink href="/workflow-templates">See all templates</ButtonLink>}
        />
      ) : (
        <div className="flex min-h-0 flex-1 max-md:flex-col max-md:overflow-y-auto">
          <div className="shrink-0 space-y-5 bg-surface p-4 max-md:border-b md:w-110 md:overflow-y-auto md:border-r md:p-6">
            <div className="space-y-1 wrap-anywhere">
              <h2 className="text-lg font-semibold tracking-tight">
                {entry?.object.metadata.annotations?.[ANNOTATION.title] ?? template.name}
              </h2>
              <p className="text-muted">{entry?.object.metadata.annotations?.[ANNOTATION.description]}</p>
            </div>
            {spec ? (
              <Fields template={template} spec={spec} choices={choices} onChange={setChoices} />
            ) : (
              <Skeleton className="h-48" />
            )}
          </div>
          <section aria-label="Preview" className="min-w-0 flex-1 max-md:h-64 max-md:flex-none">
            {entry && spec && <BlueprintGraph blueprint={{ ...entry.blueprint, spec }} />}
          </section>
        </div>
      )}
    </>
  );
}

/** The workflow's arguments are also its entrypoint's, so that template's other inputs can be given too. */
function parametersOf({ arguments: given, templates, entrypoint }: WorkflowSpec): Parameter[] {
  const own = given?.parameters ?? [];
  const inputs = templates?.find(({ name }) => name === entrypoint)?.inputs?.parameters ?? [];
  return [...own, ...inputs.filter((input) => !own.some(({ name }) => name === input.name))];
}

interface FieldsProps {
  template: ObjectKey;
  spec: WorkflowSpec;
  choices: Choices;
  onChange: (choices: Choices) => void;
}

function Fields({ template, spec, choices, onChange }: FieldsProps): ReactNode {
  const navigate = useNavigate();
  const blockedReason = useBlockedReason(toStartRuns(choices.namespace));
  const parameters = parametersOf(spec);
  const names = parameters.map(({ name }) => name);
  const unknown = Object.keys(choices.parameters).filter((name) => !names.includes(name));
  const known = Object.fromEntries(Object.entries(choices.parameters).filter(([name]) => names.includes(name)));
  const submission = useAction(
    () =>
      submitFrom(
        choices.namespace,
        template.namespace ? 'WorkflowTemplate' : 'ClusterWorkflowTemplate',
        template.name,
        {
          parameters: toAssignments(withDefaults(spec.arguments?.parameters ?? [], known)),
          entryPoint: choices.entrypoint,
          labels: choices.labels?.trim().replace(/\s*([,=])\s*/g, '$1'),
        },
      ),
    { onSuccess: (run) => navigate(runPath(run)) },
  );
  const edit = (field: keyof Choices) => (event: { target: { value: string } }) =>
    onChange({ ...choices, [field]: event.target.value });

  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (unknown.length === 0 && !blockedReason) submission.start();
      }}
    >
      {unknown.length > 0 && (
        <Notice warning>
          {unknown.map((name) => (
            <p key={name}>{`The template has no parameter ${quoted(name)}${didYouMean(name, names) || '.'}`}</p>
          ))}
          <button type="button" className="link" onClick={() => onChange({ ...choices, parameters: known })}>
            Go on without {unknown.length === 1 ? 'it' : 'them'}
          </button>
        </Notice>
      )}
      <ParameterForm
        parameters={parameters}
        values={choices.parameters}
        onChange={(values) => onChange({ ...choices, parameters: values })}
      />
      {!template.namespace && (
        <Field label="Namespace">
          {(control) => <Input {...control} required value={choices.namespace} onChange={edit('namespace')} />}
        </Field>
      )}
      <details open={!spec.entrypoint || choices.entrypoint !== undefined || undefined}>
        <summary className="w-fit rounded-sm text-muted hover:text-text">Entrypoint and labels</summary>
        <div className="space-y-4 pt-4">
          <Field label="Entrypoint">
            {(control) => (
              <Select {...control} required value={spec.entrypoint ?? ''} onChange={edit('entrypoint')}>
                {!spec.entrypoint && <option value="">Choose…</option>}
                {spec.templates?.map(({ name }) => (
                  <option key={name}>{name}</option>
                ))}
              </Select>
            )}
          </Field>
          <Field label="Labels">
            {(control) => (
              <Input
                {...control}
                placeholder="team=data, ticket=1234"
                value={choices.labels ?? ''}
                onChange={edit('labels')}
              />
            )}
          </Field>
        </div>
      </details>
      {submission.error && (
        <ErrorState title="The run could not be started" help="manifests" error={submission.error} />
      )}
      <div className="space-y-3 border-t pt-4">
        <RuntimeNote />
        <Button
          type="submit"
          size="lg"
          variant="primary"
          icon={Play}
          busy={submission.isPending || submission.isSuccess}
          disabledReason={blockedReason ?? (unknown.length > 0 ? 'A parameter is unknown' : undefined)}
        >
          Submit
        </Button>
      </div>
    </form>
  );
}
