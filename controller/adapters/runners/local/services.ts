import { mkdir, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import type { Log } from '@/controller/base/log';
import type { OutboundSettings } from '@/controller/config/outbound';
import type { LocalPlugins } from '@/controller/config/plugins';
import type { Store } from '@/controller/ports/store';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { Repositories } from '../../artifacts/repositories';
import { ArtifactCollector } from './artifact-collector';
import { FolderLayout } from './layout';
import type { ImageCommands } from './plan';
import { Runtimes } from './runtimes/choose';
import { RuntimeConsent } from './runtimes/consent';
import type { RuntimeKind } from './runtimes/runtime';
import type { Services } from './workspace';

export interface LocalRunnerOptions {
  readonly dataDir: string;
  readonly runtime: RuntimeKind | 'auto';
  readonly store: Pick<Store, 'objects' | 'runs'>;
  readonly log: Log;
  readonly maxRunningSteps?: number;
  readonly artifactRepository?: ArtifactRepository;
  readonly formerArtifactRepositories?: readonly ArtifactRepository[];
  readonly images?: ImageCommands;
  /** The folders under which a `hostPath` volume may lie. */
  readonly hostPaths?: readonly string[];
  readonly plugins?: LocalPlugins;
  /** Unless it says otherwise, manifests may name this machine and its network. */
  readonly outbound?: OutboundSettings;
}

export interface LocalServices extends Services {
  readonly runtimes: Runtimes;
  readonly consent: RuntimeConsent;
  readonly repositories: Repositories;
  readonly collector: ArtifactCollector;
  readonly outbound: OutboundSettings;
}

/** What it takes to set a step up. Rejects, with the reason, if a runtime is asked for by name and does not work here. */
export async function openServices(options: LocalRunnerOptions): Promise<LocalServices> {
  const { objects } = options.store;
  const { log, images, hostPaths } = options;
  // Steps' folders are open to any user of an image, so these keep the machine's other users out.
  for (const name of ['steps', 'volumes', 'artifacts'])
    await mkdir(join(options.dataDir, name), { recursive: true, mode: 0o700 });
  const layout = new FolderLayout(await realpath(options.dataDir));
  const runtimes = new Runtimes(layout.dataDir);
  const consent = await RuntimeConsent.load(layout.dataDir, await runtimes.select(options.runtime));
  const outbound = { allowPrivateNetworks: true, ...options.outbound };
  const repositories = new Repositories({ ...options, objects, outbound, dataDir: layout.dataDir });
  const collector = new ArtifactCollector(layout, repositories, log);
  return { layout, objects, images, hostPaths, consent, runtimes, repositories, collector, outbound };
}
