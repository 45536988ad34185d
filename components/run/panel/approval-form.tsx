import { type ReactNode, useState } from 'react';
import type { RunNode } from '@/lib/model/node';
import type { StringMap } from '@/lib/model/objects';
import { type Parameter, parameterText } from '@/lib/model/template';
import { disabledReasonFor } from '@/lib/views/actions';
import { Button } from '../../ui/button';
import { ParameterForm } from '../../ui/parameter-form';
import { ErrorState } from '../../ui/states';
import { useAction } from '../../ui/use-action';
import { actOnRun } from '../store/run-api';
import { useRunPage } from '../store/run-store';

export function ApprovalForm({ node }: { node: RunNode }): ReactNode {
  const { run, rights, unavailable } = useRunPage();
  const [values, setValues] = useState<StringMap>({});
  const parameters = suppliedParameters(node);
  const nodeFieldSelector = `id=${node.id}`;
  const { start, isPending, isSuccess, variables, error } = useAction(async (verdict: 'approve' | 'reject') => {
    if (verdict === 'reject') return actOnRun(run, 'stop', { nodeFieldSelector, message: 'Rejected' });
    const outputs = parameters.map(({ name, value }) => [name, values[name] ?? parameterText(value ?? '')]);
    const outputParameters = JSON.stringify(Object.fromEntries(outputs));
    if (outputs.length > 0) await actOnRun(run, 'set', { nodeFieldSelector, outputParameters });
    // `set` could pass the step too, but would be recorded as an edit and not as an approval.
    return actOnRun(run, 'resume', { nodeFieldSelector });
  });
  const sent = isPending || isSuccess ? variables : undefined;
  const disabledReason = unavailable ?? disabledReasonFor('resume', run, rights);
  const isTimed = node.waits?.some(({ kind }) => kind === 'timer');
  return (
    <form
      ref={focusAfterReview}
      tabIndex={-1}
      aria-label="Approval"
      className="space-y-4 rounded-md border border-suspended/40 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (!disabledReason && !sent) start('approve');
      }}
    >
      {parameters.length > 0 && <ParameterForm parameters={parameters} values={values} onChange={setValues} />}
      {error && <ErrorState title="The answer was not taken" error={error} />}
      <div className="flex items-center gap-2">
        <Button type="submit" variant="primary" busy={sent === 'approve'} disabledReason={disabledReason}>
          {isTimed ? 'Go on now' : 'Approve'}
        </Button>
        <Button busy={sent === 'reject'} disabledReason={disabledReason} onClick={() => start('reject')}>
          Reject
        </Button>
        <span className="text-xs text-muted">Rejecting fails this step.</span>
      </div>
    </form>
  );
}

/** The Review button asks for this form. Selecting the step by other means must leave the focus in the view. */
function focusAfterReview(form: HTMLFormElement | null): void {
  if (document.activeElement?.matches('[data-reviews]')) form?.focus();
}

/** The outputs that a person supplies. As in Argo, an input of the same name gives one its choices and its default. */
function suppliedParameters({ inputs, outputs }: RunNode): Parameter[] {
  return (outputs?.parameters ?? [])
    .filter(({ value, valueFrom }) => value === undefined && valueFrom?.supplied)
    .map(({ name, valueFrom, ...output }) => {
      const input = inputs?.parameters?.find((each) => each.name === name);
      return {
        ...input,
        ...output,
        name,
        valueFrom: undefined,
        value: input?.value ?? valueFrom?.default ?? output.default,
      };
    });
}
