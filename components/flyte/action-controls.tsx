'use client';
import { OctagonX, Send } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ActionView, Question } from '@/lib/flyte/runs';
import { RelativeTime } from '../live/time';
import { useOfflineReason } from '../live/use-connection';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input, Select } from '../ui/inputs';
import { ErrorState, Notice } from '../ui/states';
import { useAction } from '../ui/use-action';

function apiPath({ namespace, name }: ActionView): string {
  return `/api/headway/task-actions/${namespace}/${name}`;
}

export function AbortButton({ action }: { action: ActionView }): ReactNode {
  const [isConfirming, setConfirming] = useState(false);
  const close = (): void => setConfirming(false);
  const abort = useAction(() => api(apiPath(action), { method: 'DELETE' }), { onSuccess: close });
  return (
    <>
      <Button icon={OctagonX} disabledReason={useOfflineReason()} onClick={() => setConfirming(true)}>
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
        {abort.error && <ErrorState title="It could not be aborted" error={abort.error} />}
      </Dialog>
    </>
  );
}

export function SignalForm({ action, question }: { action: ActionView; question: Question }): ReactNode {
  const { prompt, description, type, deadlineMs } = question;
  const [value, setValue] = useState(type === 'boolean' ? 'true' : '');
  const offline = useOfflineReason();
  const signal = useAction(() => api(`${apiPath(action)}/signal`, { body: { value } }));
  if (!type) return <Notice warning>It waits for a type of value that the dashboard cannot send.</Notice>;
  return (
    <form
      className="card space-y-3 p-3"
      onSubmit={(event) => {
        event.preventDefault();
        signal.start();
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
        <Button type="submit" variant="primary" icon={Send} busy={signal.isPending} disabledReason={offline}>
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
