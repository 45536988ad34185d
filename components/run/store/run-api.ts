import type { BulkOutcome } from '@/lib/api/bulk';
import type { ObjectKey } from '@/lib/model/objects';
import { isHistorical, type RunHead } from '@/lib/model/run';
import { api } from '../../ui/api';

/** One of Argo's actions. Gives the workflow that it changed or made. */
export function actOnRun(run: RunHead, action: string, body: object = {}): Promise<{ metadata: ObjectKey }> {
  const { namespace, name, uid } = run.metadata;
  const path = isHistorical(run) ? `archived-workflows/${uid}` : `workflows/${namespace}/${name}`;
  return api(`/api/v1/${path}/${action}`, { method: 'PUT', body: { ...body, uid } });
}

/** Argo's own delete would leave the run in the history. */
export async function deleteRun({ metadata: { namespace, name, uid }, status: { phase } }: RunHead): Promise<void> {
  const body = { action: 'delete', runs: [{ namespace, name, uid, phase }] };
  const [outcome] = await api<BulkOutcome[]>('/api/headway/runs/actions', { body });
  if (outcome?.error) throw new Error(outcome.error);
}
