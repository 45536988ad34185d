import { availableParallelism } from 'node:os';
import type { LogSource } from '@/controller/ports/logs';
import type { RunFiles, Runner } from '@/controller/ports/runner';
import type { Repositories } from '../../artifacts/repositories';
import { withServerSteps } from '../server/runner';
import type { ServerStepModule } from '../server/step';
import { Slots } from '../slots';
import { LocalLogs } from './logs/source';
import { removeDeletedClaims } from './resource/claims';
import { LocalRunner } from './runner';
import type { RuntimeConsent } from './runtimes/consent';
import { type LocalRunnerOptions, openServices } from './services';

/** Many steps only wait, so the cap is well above the number of cores. It is there to keep a large loop from swamping the machine. */
const DEFAULT_MAX_RUNNING_STEPS = Math.max(32, 4 * availableParallelism());

export interface Local {
  readonly runner: Runner;
  readonly files: RunFiles;
  readonly logs: LogSource;
  readonly artifacts: Repositories;
  readonly consent: RuntimeConsent;
}

export async function createLocalRunner(options: LocalRunnerOptions): Promise<Local> {
  const { store, log, maxRunningSteps = DEFAULT_MAX_RUNNING_STEPS } = options;
  const services = await openServices(options);
  const { objects } = store;
  const { layout, consent, repositories, collector, outbound } = services;
  const runner = new LocalRunner({ ...services, slots: new Slots(maxRunningSteps), log });
  const resource = async (): Promise<ServerStepModule> => ({
    run: (await import('./resource/step')).resourceStep({ layout, store, repositories, collector }),
    onlyWaits: true,
  });
  const data = async (): Promise<ServerStepModule> => ({ run: (await import('./data-step')).dataStep(repositories) });
  const plugin = async (): Promise<ServerStepModule> => ({
    run: (await import('./plugin-step')).pluginStep(options.plugins),
    onlyWaits: true,
  });
  await removeDeletedClaims(objects, layout, log);
  return {
    runner: withServerSteps(runner, { objects, outbound, insteadOfPods: { resource, data, plugin } }),
    files: runner,
    logs: new LocalLogs(layout, runner),
    artifacts: repositories,
    consent,
  };
}
