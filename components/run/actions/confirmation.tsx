import type { ReactNode } from 'react';
import type { ActionName } from '@/lib/views/actions';
import { Button } from '../../ui/button';
import { Dialog } from '../../ui/dialog';
import { ErrorState } from '../../ui/states';
import { useAction } from '../../ui/use-action';
import { useRunPage } from '../store/run-store';
import { displayOf } from './action-display';

interface ConfirmationProps {
  action: ActionName;
  title?: string;
  description?: string;
  /** Of the button that acts. */
  label?: string;
  isWide?: boolean;
  blockedReason?: string;
  /** The dialog closes when it resolves; with `leaves`, it stays busy until the next page is there. */
  act: () => Promise<unknown>;
  leaves?: boolean;
  children?: ReactNode;
}

/** Says what an action will do, and does it once. A refusal shows in place, and loses nothing that was typed. */
export function Confirmation({
  action,
  title,
  description,
  label = displayOf(action).label,
  isWide = action === 'resubmit',
  blockedReason,
  act,
  leaves,
  children,
}: ConfirmationProps): ReactNode {
  const { key, unavailable, setPendingAction, update } = useRunPage();
  const { consequence, destructive } = displayOf(action);
  const close = (): void => {
    setPendingAction(undefined);
    update({});
  };
  const { start, isPending, isSuccess, error } = useAction(act, { onSuccess: leaves ? undefined : close });
  const busy = isPending || isSuccess;
  const reason = busy ? undefined : (unavailable ?? blockedReason);
  return (
    <Dialog
      size={isWide ? 'md' : 'sm'}
      aside={action === 'retry'}
      title={title ?? `${label} ${key.name}?`}
      description={description ?? consequence}
      onClose={close}
      onSubmit={() => busy || reason || start()}
      footer={
        <>
          <Button onClick={close}>Cancel</Button>
          <Button type="submit" variant={destructive ? 'danger' : 'primary'} busy={busy} disabledReason={reason}>
            {label}
          </Button>
        </>
      }
    >
      {(children || error) && (
        <>
          {children}
          {error && (
            <ErrorState
              title={label === displayOf(action).label ? `Could not ${action} the run` : 'It could not be done'}
              error={error}
            />
          )}
        </>
      )}
    </Dialog>
  );
}
