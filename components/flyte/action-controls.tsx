'use client';
import { OctagonX, Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ActionView, Question } from '@/lib/flyte/runs';
import { TASK_ACTION } from '@/lib/flyte/task-action';
import { plural } from '@/lib/format/quantities';
import { RelativeTime } from '../live/time';
import { type Need, useBlockedReason } from '../shell/rights';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input, Select } from '../ui/inputs';
import { ErrorState, Notice } from '../ui/states';
import { useAction } from '../ui/use-action';

const NAMED_ACTIONS = 8;

function apiPath({ namespace, name }: ActionView): string {
  return `/api/headway/task-actions/${namespace}/${name}`;
}

function toChange({ namespace, name }: ActionView, verb: Need['verb']): Need {
  return { verb, resource: TASK_ACTION.plural, namespace, name };
}

/** `below` are the open actions that go with it. */
export function AbortButton({ action, below }: { action: ActionView; below: readonly ActionView[] }): ReactNode {
  const [isConfirming, setConfirming] = useState(false);
  const close = (): void => setConfirming(false);
  const abort = useAction(() => api(apiPath(action), { method: 'DELETE' }), { onSuccess: close });
  return (
    <>
      <Button
        icon={OctagonX}
        disabledReason={useBlockedReason(toChange(action, 'delete'))}
        onClick={() => setConfirming(true)}
      >
        Abort
      </Button>
      <Dialog
        open={isConfirming}
        onClose={close}
        onSubmit={() => abort.start()}
        title={`Abort ${action.title}?`}
        description="Its step is stopped, and the action is deleted with its logs. So is every action that it owns."
        footer={
          <>
            <Button onClick={close}>Cancel</Button>
            <Button type="submit" variant="danger" busy={abort.isPending}>
              Abort
            </Button>
          </>
        }
      >
        {below.length > 0 && (
          <Notice warning>
            This also aborts {plural(below.length, 'open action')} below it:{' '}
            {below
              .slice(0, NAMED_ACTIONS)
              .map(({ title }) => title)
              .join(', ')}
            {below.length > NAMED_ACTIONS ? ', and more.' : '.'}
          </Notice>
        )}
        {abort.error && <ErrorState title="It could not be aborted" error={abort.error} />}
      </Dialog>
    </>
  );
}

export function SignalForm({ action, question }: { action: ActionView; question: Question }): ReactNode {
  const { prompt, description, type, deadlineMs } = question;
  const [value, setValue] = useState(type === 'boolean' ? 'true' : '');
  const blockedReason = useBlockedReason(toChange(action, 'update'));
  const signal = useAction(() => api(`${apiPath(action)}/signal`, { body: { value } }));
  if (!type) return <Notice warning>It waits for a type of value that the dashboard cannot send.</Notice>;
  return (
    <form
      className="card space-y-3 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        if (!blockedReason) signal.start();
      }}
    >
      <Field label={prompt || 'Value'} hint={description || (type === 'boolean' ? undefined : `Of type ${type}`)}>
        {(control) =>
          type === 'boolean' ? (
            <Select {...control} value={value} onChange={({ target }) => setValue(target.value)} className="w-32">
              <option value="true">Yes</option>
              <option value="false">No</option>
            </Select>
          ) : (
            <Input {...control} value={value} onChange={({ target }) => setValue(target.value)} />
          )
        }
      </Field>
      {signal.error && <ErrorState title="The signal could not be sent" error={signal.error} />}
      <div className="flex items-center gap-3">
        <Button type="submit" variant="primary" icon={Send} busy={signal.isPending} disabledReason={blockedReason}>
          Send signal
        </Button>
        {deadlineMs !== undefined && (
          <span className="text-muted">
            Times out <RelativeTime ms={deadlineMs} />
          </span>
        )}
      </div>
    </form>
  );
}
