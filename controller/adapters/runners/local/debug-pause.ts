// Argo's ARGO_DEBUG_PAUSE_BEFORE and ARGO_DEBUG_PAUSE_AFTER: a container waits until a person creates a file.
import { existsSync } from 'node:fs';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { sleep, systemClock } from '@/controller/base/clock';
import type { StepHold } from '@/lib/model/waits';
import { safeName } from '../../executor/files';
import type { PlannedContainer } from './plan';
import type { Workspace } from './workspace';

const POLL_MS = 250;

/** Resolves at once if the container does not ask for this pause, and early if it is stopped. */
export async function pauseIfAsked(
  workspace: Workspace,
  container: PlannedContainer,
  moment: 'before' | 'after',
  signal: AbortSignal,
  onHold: (hold: StepHold | undefined) => void,
): Promise<void> {
  const variable = `ARGO_DEBUG_PAUSE_${moment.toUpperCase()}`;
  const mayAsk = container.envFrom?.length || container.env?.some(({ name }) => name === variable);
  if (!mayAsk || (await workspace.environmentOf(container)).get(variable) !== 'true') return;
  const folder = join(workspace.folder.shared, 'ctr', safeName(container.name));
  const file = join(folder, moment);
  await mkdir(folder, { recursive: true });
  onHold({ kind: 'debug', detail: `${variable} is set; to go on, create the file ${file}` });
  while (!existsSync(file) && !signal.aborted) await sleep(systemClock, POLL_MS, signal).catch(() => undefined);
  onHold(undefined);
}
