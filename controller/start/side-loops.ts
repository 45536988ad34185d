import { startCron } from '../cron/controller';
import type { LoopOptions } from '../loop/loop';
import type { RunningLoop } from '../loop/running';
import { startExpiry } from '../retention/expiry';
import { objectRules, startLimits } from '../retention/limits';
import type { Runner } from '../runner/runner';
import type { Catalog } from '../store/history/catalog';
import type { Store } from '../store/store';
import type { Setup } from './backend';

export interface LoopParts {
  readonly store: Store;
  readonly runner: Runner;
  readonly catalog: Catalog;
}

/** Its protobuf bindings are large, so they are loaded only where Flyte is in use. */
const loadFlyte = (): Promise<typeof import('../flyte/controller')> => import('../flyte/controller');

/** The leader's loops beside the workflow controller. If one fails to start, none is left running. */
export async function startSideLoops(
  { mode, config }: Setup,
  parts: LoopParts,
  options: LoopOptions,
): Promise<RunningLoop[]> {
  const { store, runner, catalog } = parts;
  const starts = await Promise.allSettled([
    startCron({ store, history: catalog.history, validation: { mode, defaults: config.workflowDefaults } }, options),
    startExpiry(store.runs, options),
    startLimits('retention', objectRules(store.runs, catalog, config), store.runs, options),
    ...(config.flyte?.enabled
      ? [loadFlyte().then(({ startFlyte }) => startFlyte(store.objects, runner, options))]
      : []),
  ]);
  const running = starts.flatMap((start) => (start.status === 'fulfilled' ? start.value : []));
  const failed = starts.find((start) => start.status === 'rejected');
  if (!failed) return running;
  await Promise.all(running.map((loop) => loop.stop()));
  throw failed.reason;
}
