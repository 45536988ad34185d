import dynamic from 'next/dynamic';
import type { ReactNode } from 'react';
import { runsPath } from '@/lib/format/paths';
import { plural } from '@/lib/format/quantities';
import { disabledReasonFor, suspendedSteps, unansweredReason } from '@/lib/views/actions';
import { useNavigate } from '../../ui/navigation';
import { Notice } from '../../ui/states';
import { toast } from '../../ui/toast';
import { actOnRun, deleteRun } from '../store/run-api';
import type { PendingAction } from '../store/run-page-state';
import { useRunPage } from '../store/run-store';
import { Confirmation } from './confirmation';
import { ResubmitDialog } from './resubmit-dialog';
import { RetryDialog } from './retry-dialog';

/** It brings the YAML writer, which the page does not otherwise need. */
const StepDialog = dynamic(() => import('./step-dialogs').then((module) => module.StepDialog));

export function ActionDialog({ action, from, stepAction }: PendingAction): ReactNode {
  const { key, run, rights } = useRunPage();
  const navigate = useNavigate();
  const blockedReason = disabledReasonFor(action, run, rights);
  if (from && stepAction) return <StepDialog action={stepAction} step={from} />;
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
  const unanswered = action === 'resume' ? unansweredReason(run) : undefined;
  const passed = action === 'resume' && !unanswered ? suspendedSteps(run) : 0;
  return (
    <Confirmation action={action} blockedReason={blockedReason ?? unanswered} act={() => actOnRun(run, action)}>
      {(unanswered || passed > 0) && (
        <Notice warning>{unanswered ?? `This approves ${plural(passed, 'waiting step')}, with default values`}.</Notice>
      )}
    </Confirmation>
  );
}
