'use client';
import { History, Pause, Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { cronPath } from '@/lib/format/paths';
import { formatDuration } from '@/lib/format/quantities';
import { CRON_WORKFLOW } from '@/lib/model/kinds';
import type { CronWorkflow } from '@/lib/model/manifest';
import type { ObjectKey, Stored } from '@/lib/model/objects';
import { toStartRuns, useBlockedReason } from '../shell/rights';
import { submitFrom } from '../submit/requests';
import { api } from '../ui/api';
import { Button } from '../ui/button';
import { toast } from '../ui/toast';
import { type GuardedMutation, useAction } from '../ui/use-action';
import { BackfillDialog } from './backfill-dialog';

/** With a slot, the run takes that slot's name and scheduled time, so a slot cannot be run twice. */
export function useCronRun(cron: Stored<CronWorkflow>): GuardedMutation<number | undefined, unknown> {
  const { namespace, name } = cron.metadata;
  return useAction(
    async (slotMs: number | undefined) => {
      const run = await (slotMs === undefined
        ? submitFrom(namespace, 'CronWorkflow', name, {})
        : api<ObjectKey>(`/api/headway${cronPath(cron.metadata)}/run-slot`, { body: { slotMs } }));
      toast(`Started ${run.name}`);
    },
    { failure: 'The run could not be started' },
  );
}

function resumeEffect({ spec: { startingDeadlineSeconds: graceS } }: CronWorkflow): string {
  return graceS
    ? `Starts runs again. If the last slot is less than ${formatDuration(graceS * 1000)} old and has not run, it runs at once`
    : 'Starts runs again, from the next slot';
}

export function CronActions({ cron }: { cron: Stored<CronWorkflow> }): ReactNode {
  const { namespace, name } = cron.metadata;
  const toggleReason = useBlockedReason({ verb: 'update', resource: CRON_WORKFLOW.plural, namespace, name });
  const runReason = useBlockedReason(toStartRuns(namespace));
  const [isBackfilling, setBackfilling] = useState(false);
  const suspended = cron.spec.suspend === true;
  const run = useCronRun(cron);
  const toggle = useAction(
    () => api(`/api/v1${cronPath(cron.metadata)}/${suspended ? 'resume' : 'suspend'}`, { method: 'PUT', body: {} }),
    { failure: `It could not be ${suspended ? 'resumed' : 'suspended'}` },
  );
  return (
    <>
      <Button
        icon={suspended ? Play : Pause}
        tooltip={suspended ? resumeEffect(cron) : 'Starts no more runs; those under way go on'}
        disabledReason={toggleReason}
        busy={toggle.isPending}
        onClick={() => toggle.start()}
      >
        {suspended ? 'Resume' : 'Suspend'}
      </Button>
      <Button
        icon={History}
        tooltip="Runs the past slots of a range of days"
        disabledReason={toggleReason ?? runReason}
        onClick={() => setBackfilling(true)}
      >
        Backfill…
      </Button>
      {isBackfilling && <BackfillDialog cron={cron} onClose={() => setBackfilling(false)} />}
      <Button
        variant="primary"
        icon={Play}
        tooltip="Starts one run outside the schedule, even while another runs"
        disabledReason={runReason}
        busy={run.isPending}
        onClick={() => run.start(undefined)}
      >
        Run now
      </Button>
    </>
  );
}
