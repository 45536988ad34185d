import { type ReactNode, useState } from 'react';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { stepPath } from '@/lib/views/names';
import { Checkbox, Field, Input } from '../../ui/inputs';
import { ParameterForm, toAssignments } from '../../ui/parameter-form';
import { useRunPage } from '../store/run-store';
import { PlannedRetry } from './planned-retry';
import { useParameters } from './use-parameters';

export function RetryDialog({ from }: { from?: RunNode }): ReactNode {
  const { run } = useRunPage();
  const [values, setValues] = useState<StringMap>({});
  const [restarts, setRestarts] = useState(from !== undefined);
  const [selector, setSelector] = useState(from ? `id=${from.id}` : '');
  const parameters = useParameters(run);
  const restart = restarts && selector ? { restartSuccessful: true, nodeFieldSelector: selector } : {};

  return (
    <PlannedRetry
      request={{ ...restart, parameters: toAssignments(values) }}
      title={from && `Retry from ${stepPath(run.nodes, from)}?`}
      description={from && 'Runs this step again, with all that follows it and whatever failed. The rest is kept.'}
    >
      {parameters.length > 0 && <ParameterForm parameters={parameters} values={values} onChange={setValues} />}
      {!from && (
        <Checkbox checked={restarts} onChange={({ target }) => setRestarts(target.checked)}>
          Also restart steps that succeeded
        </Checkbox>
      )}
      {!from && restarts && (
        <Field
          label="Which steps"
          hint="A node selector, such as displayName=build or templateName=train. What follows them runs again too."
        >
          {(control) => (
            <Input {...control} required value={selector} onChange={({ target }) => setSelector(target.value)} />
          )}
        </Field>
      )}
    </PlannedRetry>
  );
}
