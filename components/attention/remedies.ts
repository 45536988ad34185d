import { Ban, Check, type LucideIcon, Play, RefreshCw, RotateCcw } from 'lucide-react';
import type { BulkAction, BulkOutcome } from '@/lib/api/bulk';
import type { Episode, Remedy } from '@/lib/attention/concern';
import { cronPath, runApiPath } from '@/lib/format/paths';
import type { RetryPreview } from '@/lib/model/retry';
import { api } from '../ui/api';

export interface RemedyView {
  readonly label: string;
  readonly icon: LucideIcon;
  readonly verb: 'create' | 'update';
  /** What it destroys. With this, it asks first. */
  readonly warning?: string;
  /** Gives a reason if the person must decide on the run's page after all. */
  readonly carryOut: (episode: Episode) => Promise<string | undefined>;
}

async function act(action: BulkAction, { namespace, name, uid }: Episode): Promise<undefined> {
  const [outcome] = await api<BulkOutcome[]>('/api/headway/runs/actions', {
    body: { action, runs: [{ namespace, name, uid }] },
  });
  if (outcome?.error) throw new Error(outcome.error);
}

async function send(...request: Parameters<typeof api>): Promise<undefined> {
  await api(...request);
}

/** A plain retry would run the old templates, and fail as before. */
async function retry(episode: Episode): Promise<string | undefined> {
  const preview = api<RetryPreview>(runApiPath(episode, 'retry-preview'), { body: { currentTemplates: true } });
  const hasChanged = await preview.then(
    ({ changes }) => changes.length > 0,
    () => false,
  );
  return hasChanged ? 'Its templates have changed. Retry shows what would run again.' : act('retry', episode);
}

const TERMINATE: RemedyView = {
  label: 'Terminate',
  icon: Ban,
  verb: 'update',
  warning: 'Ends its steps now, and skips its exit handler.',
  carryOut: (episode) => act('terminate', episode),
};

/** Nothing where the way out is a page. Only Headway's own controller can restart a step. */
export function remedyView(remedy: Remedy, isAttached: boolean): RemedyView | undefined {
  switch (remedy.action) {
    case 'terminate':
      return TERMINATE;
    case 'restart':
      return isAttached
        ? TERMINATE
        : {
            label: 'Restart the step',
            icon: RefreshCw,
            verb: 'update',
            warning: 'Stops the step and starts it afresh, while the rest of the run goes on.',
            carryOut: (episode) => send(runApiPath(episode, 'retry'), { body: { restart: [episode.nodeId] } }),
          };
    case 'retry':
      return { label: 'Retry', icon: RotateCcw, verb: 'update', carryOut: retry };
    case 'approve':
      return {
        label: 'Approve',
        icon: Check,
        verb: 'update',
        carryOut: ({ namespace, name, uid, nodeId }) =>
          send(`/api/v1/workflows/${namespace}/${name}/resume`, {
            method: 'PUT',
            body: { uid, nodeFieldSelector: `id=${nodeId}` },
          }),
      };
    case 'run-slot':
      return {
        label: 'Run the last slot',
        icon: Play,
        verb: 'create',
        carryOut: (episode) => send(`/api/headway${cronPath(episode)}/run-slot`, { body: { slotMs: remedy.slotMs } }),
      };
    default:
      return undefined;
  }
}
