import { mkdir, realpath } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { Log } from '@/controller/base/log';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { LogSource } from '@/controller/ports/logs';
import type { RunFiles, Runner } from '@/controller/ports/runner';
import type { Store } from '@/controller/ports/store';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { Repositories } from '../../artifacts/repositories';
import { withServerSteps } from '../server/runner';
import type { ServerStepModule } from '../server/step';
import { Slots } from '../slots';
import { ArtifactCollector } from './artifact-collector';
import { FolderLayout } from './layout';
import { LocalLogs } from './logs/source';
import type { ImageCommands } from './plan';
import { removeDeletedClaims } from './resource/claims';
import { LocalRunner } from './runner';
import { Runtimes } from './runtimes/choose';
import { RuntimeConsent } from './runtimes/consent';
import type { RuntimeKind } from './runtimes/runtime';

/** Many steps only wait, so the cap is well above the number of cores. It is there to keep a large loop from swamping the machine. */
const DEFAULT_MAX_RUNNING_STEPS = Math.max(32, 4 * availableParallelism());

export interface LocalRunnerOptions {
  readonly dataDir: string;
  readonly runtime: RuntimeKind | 'auto';
  readonly store: Pick<Store, 'objects' | 'runs'>;
  readonly log: Log;
  readonly maxRunningSteps?: number;
  readonly artifactRepository?: ArtifactRepository;
  readonly images?: ImageCommands;
  /** The folders under which a `hostPath` volume may lie. */
  readonly hostPaths?: readonly string[];
  /** Unless it says otherwise, manifests may name this machine and its network. */
  readonly outbound?: OutboundSettings;
}

export interface Local {
  readonly runner: Runner;
  readonly files: RunFiles;
  readonly logs: LogSource;
  readonly artifacts: Repositories;
  readonly consent: RuntimeConsent;
}

/** Rejects, with the reason, if a runtime is asked for by name and does not work here. */
export async function createLocalRunner(options: LocalRunnerOptions): Promise<Local> {
  const { objects } = options.store;
  const { store, log, artifactRepository, images, hostPaths, maxRunningSteps = DEFAULT_MAX_RUNNING_STEPS } = options;
  // Steps' folders are open to any user of an image, so these keep the machine's other users out.
  for (const name of ['steps', 'volumes', 'artifacts'])
    await mkdir(join(options.dataDir, name), { recursive: true, mode: 0o700 });
  const layout = new FolderLayout(await realpath(options.dataDir));
  const runtimes = new Runtimes(layout.dataDir);
  const consent = await RuntimeConsent.load(layout.dataDir, await runtimes.select(options.runtime));
  const outbound = { allowPrivateNetworks: true, ...options.outbound };
  const repositories = new Repositories({ objects, artifactRepository, outbound, dataDir: layout.dataDir });
  const collector = new ArtifactCollector(layout, repositories, log);
  const slots = new Slots(maxRunningSteps);
  const runner = new LocalRunner({
    layout,
    objects,
    images,
    hostPaths,
    consent,
    runtimes,
    slots,
    repositories,
    collector,
    log,
  });
  const resource = async (): Promise<ServerStepModule> => ({
    run: (await import('./resource/step')).resourceStep({ layout, store, repositories, collector }),
    onlyWaits: true,
  });
  await removeDeletedClaims(objects, layout, log);
  return {
    runner: withServerSteps(runner, { objects, outbound, insteadOfPods: { resource } }),
    files: runner,
    logs: new LocalLogs(layout, runner),
    artifacts: repositories,
    consent,
  };
}
