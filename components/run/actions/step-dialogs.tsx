import { type ReactNode, useMemo, useState } from 'react';
import { dumpYaml } from '@/lib/language/yaml/dump';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { stepPath } from '@/lib/views/names';
import { givableOutputs, ownTemplateOf, type StepAction } from '@/lib/views/step-actions';
import { ParameterForm } from '../../ui/parameter-form';
import { Notice } from '../../ui/states';
import { YamlEditor } from '../../ui/yaml-editor';
import { useRunPage } from '../store/run-store';
import { PlannedRetry } from './planned-retry';

function Group({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-2 text-xs font-medium text-muted">{title}</legend>
      {children}
    </fieldset>
  );
}

function EditDialog({ step }: { step: RunNode }): ReactNode {
  const { run } = useRunPage();
  const template = ownTemplateOf(run, step);
  const written = useMemo(() => template && dumpYaml(template), [template]);
  const [text, setText] = useState(written);
  const [values, setValues] = useState<StringMap>({});
  const inputs = step.inputs?.parameters ?? [];
  const changed = Object.entries(values).filter(([name, value]) =>
    inputs.some((each) => each.name === name && each.value !== value),
  );
  const request = {
    edit: text === written ? undefined : text,
    inputs: changed.length > 0 ? [{ step: step.id, values: Object.fromEntries(changed) }] : undefined,
  };
  const lead = (
    <>
      {inputs.length > 0 && (
        <Group title="Inputs of this step">
          <ParameterForm parameters={inputs} values={values} onChange={setValues} />
        </Group>
      )}
      {text === undefined ? (
        <Notice>Its template is a stored one. Mend it under Templates, and a retry will offer to use it.</Notice>
      ) : (
        <Group title={`The template ${template?.name}, for every step that uses it`}>
          <YamlEditor label="Template" value={text} onChange={setText} className="h-56 rounded-md border" />
        </Group>
      )}
    </>
  );
  return (
    <PlannedRetry
      request={request}
      title={`Edit and retry ${stepPath(run.nodes, step)}`}
      description="The change holds for this run only. Your files and stored templates stay as they are."
      lead={lead}
    />
  );
}

function SkipDialog({ step }: { step: RunNode }): ReactNode {
  const { run } = useRunPage();
  const [outputs, setOutputs] = useState<StringMap>({});
  const stops = hasEnded(step.phase) ? '' : 'It is stopped. ';
  return (
    <PlannedRetry
      request={{ skip: [{ step: step.id, outputs }] }}
      title={`Skip ${stepPath(run.nodes, step)}?`}
      description={`${stops}The run goes on as if the step had succeeded, and shows that you skipped it.`}
      label="Skip"
      lead={
        <Group title="Its outputs, as far as later steps read them">
          <ParameterForm parameters={givableOutputs(run, step)} values={outputs} onChange={setOutputs} />
        </Group>
      }
    />
  );
}

export function StepDialog({ action, step }: { action: StepAction; step: RunNode }): ReactNode {
  const { run } = useRunPage();
  if (action === 'edit') return <EditDialog step={step} />;
  if (action === 'skip') return <SkipDialog step={step} />;
  return (
    <PlannedRetry
      request={{ restart: [step.id] }}
      title={`Restart ${stepPath(run.nodes, step)}?`}
      description="Stops this step and starts it afresh, while the rest of the run goes on. It uses up none of its retries."
      label="Restart"
    />
  );
}
