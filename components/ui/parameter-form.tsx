import type { ChangeEvent, ReactNode } from 'react';
import type { StringMap } from '@/lib/model/objects';
import { type Parameter, parameterText } from '@/lib/model/template';
import { Field, Input, Select, Textarea } from './inputs';

const MAX_ONE_LINE_VALUE_LENGTH = 80;

interface ParameterFormProps {
  parameters: readonly Parameter[];
  /** Only what the person has edited; the rest shows its parameter's value or default. */
  values: StringMap;
  onChange: (values: StringMap) => void;
}

export function ParameterForm({ parameters, values, onChange }: ParameterFormProps): ReactNode {
  return (
    <div className="space-y-4">
      {parameters.map((parameter) => (
        <ParameterField
          key={parameter.name}
          parameter={parameter}
          edited={Object.hasOwn(values, parameter.name) ? values[parameter.name] : undefined}
          onChange={(value) => onChange({ ...values, [parameter.name]: value })}
        />
      ))}
    </div>
  );
}

/** The form shows a `default`, and a workflow's argument must have a value, so that is sent too. */
export function withDefaults(parameters: readonly Parameter[], values: StringMap): StringMap {
  const defaults = parameters.flatMap(({ name, value, valueFrom, default: fallback }) =>
    value === undefined && !valueFrom && fallback != null ? [[name, parameterText(fallback)]] : [],
  );
  return { ...Object.fromEntries(defaults), ...values };
}

/** In the `name=value` form that Argo's submit, retry and resubmit take. */
export function toAssignments(values: StringMap): string[] {
  return Object.entries(values).map(([name, value]) => `${name}=${value}`);
}

function ParameterField(props: {
  parameter: Parameter;
  edited?: string;
  onChange: (value: string) => void;
}): ReactNode {
  const { name, description, valueFrom, enum: allowed, value = props.parameter.default } = props.parameter;
  const original = parameterText(value ?? '');
  const choices = allowed?.map(parameterText);
  const source = valueFrom?.configMapKeyRef;
  const shared = {
    value: props.edited ?? original,
    required: value === undefined && !source,
    onChange: (event: ChangeEvent<{ value: string }>) => props.onChange(event.target.value),
  };
  // Only a link can give such a value.
  const isUnlisted = Boolean(props.edited) && choices?.includes(props.edited ?? '') === false;
  const isLong = original.includes('\n') || original.length > MAX_ONE_LINE_VALUE_LENGTH;
  return (
    <Field label={name} hint={description}>
      {(control) =>
        choices ? (
          <Select {...control} {...shared} {...(isUnlisted && { value: '', required: true })}>
            {isUnlisted && <option value="">{props.edited} is not allowed. Choose…</option>}
            {!isUnlisted && !choices.includes(shared.value) && (
              <option value={shared.value}>{shared.value || 'Choose…'}</option>
            )}
            {choices.map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </Select>
        ) : isLong ? (
          <Textarea {...control} {...shared} rows={4} className="font-mono text-code" />
        ) : (
          <Input {...control} {...shared} placeholder={source && `From ConfigMap ${source.name}, key ${source.key}`} />
        )
      }
    </Field>
  );
}
