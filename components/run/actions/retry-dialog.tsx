import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { runApiPath } from '@/lib/format/paths';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { stepPath } from '@/lib/views/names';
import { type RetryPreview, retryMarks } from '@/lib/views/retry-preview';
import { api } from '../../ui/api';
import { Checkbox, Field, Input } from '../../ui/inputs';
import { ParameterForm, toAssignments } from '../../ui/parameter-form';
import { ErrorState } from '../../ui/states';
import { useDebounced } from '../../ui/use-debounced';
import { actOnRun } from '../store/run-api';
import { useOutline, useRunPage } from '../store/run-store';
import { Confirmation } from './confirmation';
import { RetryPlan } from './retry-plan';
import { useParameters } from './use-parameters';

const DEBOUNCE_MS = 300;

/** The preview and the retry send the same request, so what is shown is what happens. */
export function RetryDialog({ from }: { from?: RunNode }): ReactNode {
  const { key, run, setMarks } = useRunPage();
  const { outline } = useOutline();
  const [values, setValues] = useState<StringMap>({});
  const [restarts, setRestarts] = useState(from !== undefined);
  const [selector, setSelector] = useState(from ? `id=${from.id}` : '');
  const parameters = useParameters(run);
  const restart = restarts && selector ? { restartSuccessful: true, nodeFieldSelector: selector } : {};
  const request = JSON.stringify({ ...restart, parameters: toAssignments(values) });
  const previewed = useDebounced(request, DEBOUNCE_MS);
  const { data, error, isPlaceholderData } = useQuery({
    queryKey: ['retry-preview', run.metadata.uid, previewed],
    queryFn: ({ signal }) =>
      api<RetryPreview>(runApiPath(key, 'retry-preview'), { body: JSON.parse(previewed), signal }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const mark = useEffectEvent((preview?: RetryPreview) => setMarks(preview && retryMarks(outline, preview)));
  useEffect(() => {
    mark(data);
    return () => mark(undefined);
  }, [data]);
  const isCurrent = data !== undefined && !isPlaceholderData && previewed === request;

  return (
    <Confirmation
      action="retry"
      title={from && `Retry from ${stepPath(run.nodes, from)}?`}
      description={from && 'Runs this step again, with all that follows it and whatever failed. The rest is kept.'}
      blockedReason={error?.message}
      act={() => actOnRun(run, 'retry', JSON.parse(request))}
    >
      {error ? (
        <ErrorState title="This retry cannot be done" error={error} />
      ) : (
        <RetryPlan preview={data} stale={!isCurrent} />
      )}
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
    </Confirmation>
  );
}
