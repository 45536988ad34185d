import type { ReactNode } from 'react';
import { runsPath } from '@/lib/format/paths';
import { plural } from '@/lib/format/quantities';
import { disabledReasonFor, suspendedSteps } from '@/lib/views/actions';
import { useNavigate } from '../../ui/navigation';
import { Notice } from '../../ui/states';
import { toast } from '../../ui/toast';
import { actOnRun, deleteRun } from '../store/run-api';
import type { PendingAction } from '../store/run-page-state';
import { useRunPage } from '../store/run-store';
import { Confirmation } from './confirmation';
import { ResubmitDialog } from './resubmit-dialog';
import { RetryDialog } from './retry-dialog';

export function ActionDialog({ action, from }: PendingAction): ReactNode {
  const { key, run, rights } = useRunPage();
  const navigate = useNavigate();
  const blockedReason = disabledReasonFor(action, run, rights);
  if (action === 'retry') return <RetryDialog from={from} />;
  if (action === 'resubmit') return <ResubmitDialog />;
  if (action === 'delete') {
    const act = async (): Promise<void> => {
      await deleteRun(run);
      toast(`Deleted ${key.name}`);
      navigate(runsPath());
    };
    return <Confirmation action={action} blockedReason={blockedReason} act={act} leaves />;
  }
  const passed = action === 'resume' ? suspendedSteps(run) : 0;
  return (
    <Confirmation action={action} blockedReason={blockedReason} act={() => actOnRun(run, action)}>
      {passed > 0 && <Notice warning>This approves {plural(passed, 'waiting step')}, with default values.</Notice>}
    </Confirmation>
  );
}
