import { type ReactNode, useState } from 'react';
import { runPath } from '@/lib/format/paths';
import type { StringMap } from '@/lib/model/objects';
import { isFailure } from '@/lib/model/phases';
import { disabledReasonFor } from '@/lib/views/actions';
import { Checkbox } from '../../ui/inputs';
import { useNavigate } from '../../ui/navigation';
import { ParameterForm, toAssignments } from '../../ui/parameter-form';
import { actOnRun } from '../store/run-api';
import { useRunPage } from '../store/run-store';
import { Confirmation } from './confirmation';
import { useParameters } from './use-parameters';

export function ResubmitDialog(): ReactNode {
  const { run, rights } = useRunPage();
  const navigate = useNavigate();
  const [values, setValues] = useState<StringMap>({});
  const [memoized, setMemoized] = useState(false);
  const parameters = useParameters(run);
  const canReuse = isFailure(run.status.phase);
  const act = async (): Promise<void> => {
    const { metadata } = await actOnRun(run, 'resubmit', { parameters: toAssignments(values), memoized });
    navigate(runPath(metadata));
  };
  return (
    <Confirmation action="resubmit" blockedReason={disabledReasonFor('resubmit', run, rights)} act={act} leaves>
      {(parameters.length > 0 || canReuse) && (
        <>
          {parameters.length > 0 && <ParameterForm parameters={parameters} values={values} onChange={setValues} />}
          {canReuse && (
            <Checkbox checked={memoized} onChange={({ target }) => setMemoized(target.checked)}>
              Reuse the results of steps that succeeded
              <span className="block text-xs text-muted">
                Memoized: they do not run again, even if a parameter changed, and templates that steps refer to stay as
                this run had them. To go on with mended templates, use Retry.
              </span>
            </Checkbox>
          )}
        </>
      )}
    </Confirmation>
  );
}
