import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import type { Step } from '@/controller/ports/runner';
import { type Artifact, type ArtifactRepository, collectionStrategyOf } from '@/lib/model/artifact';
import { isKeyOnly, NO_REPOSITORY, storeOf } from '@/lib/model/artifact-location';
import { planArtifacts, withShortLocation } from '../../artifacts/locations';
import type { Repositories } from '../../artifacts/repositories';
import { loadArtifact, saveArtifact } from '../../artifacts/transfer';
import { describeFault } from '../../executor/files';
import { type Mount, resolveInMounts } from '../../executor/mounts';
import type { Collected, Locate } from '../../executor/parameters';
import { type ArtifactCollector, ownKeyOf } from './artifact-collector';
import type { AttemptFolder } from './layout';
import type { PlannedContainer } from './plan';

export interface ArtifactServices {
  readonly repositories: Repositories;
  readonly collector: ArtifactCollector;
}

function targetOf({ path = '' }: Artifact, { workingDir = '' }: PlannedContainer): string {
  return posix.resolve('/', workingDir, path);
}

/** A step's artifacts on this machine: where its inputs are put, and how its outputs are kept. */
export class StepArtifacts {
  constructor(
    private readonly step: Step,
    private readonly folder: AttemptFolder,
    private readonly services: ArtifactServices,
  ) {}

  get inputs(): Artifact[] {
    return (this.step.template.inputs?.artifacts ?? []).filter(({ path }) => path);
  }

  /** As on a cluster, an input that falls on a volume is written there, and any other is mounted by itself. */
  loadForMounting(main: PlannedContainer, volumes: readonly Mount[], signal: AbortSignal): Promise<void> {
    return this.load(
      signal,
      async (artifact) => (await resolveInMounts(volumes, targetOf(artifact, main))) ?? this.sourceOf(artifact),
    );
  }

  mountsOf(main: PlannedContainer): Mount[] {
    const mounts = this.inputs.map((artifact) => ({
      target: targetOf(artifact, main),
      source: this.sourceOf(artifact),
    }));
    return mounts.filter(({ source }) => existsSync(source));
  }

  /** For a plain process, whose paths are the machine's. `HostPaths` has cleared them. */
  loadInPlace(locate: Locate, signal: AbortSignal): Promise<void> {
    return this.load(signal, async ({ path = '' }) => (await locate(path)) ?? path);
  }

  async save(locate: Locate, signal: AbortSignal): Promise<Collected<Artifact>> {
    const { attempt, workflow } = this.step;
    const { repositories, collector } = this.services;
    const repository = await this.repository();
    const access = repositories.access(attempt.run.namespace, repository, signal);
    const { outputs, logs } = planArtifacts(this.step, repository);
    const sources = [
      ...outputs.map((artifact) => ({ artifact, find: () => locate(artifact.path ?? '') })),
      // A container that never ran has no log.
      ...[...logs].flatMap(([name, artifact]) =>
        existsSync(this.folder.log(name)) ? { artifact, find: async () => this.folder.log(name) } : [],
      ),
    ];
    const found: Artifact[] = [];
    const problems: string[] = [];
    for (const { artifact, find } of sources) {
      try {
        const keys = await saveArtifact(artifact, await find(), access, { scratchParent: this.folder.work });
        if (!keys) continue;
        await collector.note(
          attempt.run,
          { artifact, keys, strategy: collectionStrategyOf(artifact, workflow) },
          access,
        );
        found.push(withShortLocation(artifact, repository));
      } catch (error) {
        problems.push(describeFault(error));
      }
    }
    return { found, problems };
  }

  private sourceOf({ name }: Artifact): string {
    return this.folder.scratch('input', name);
  }

  private async load(signal: AbortSignal, destinationOf: (artifact: Artifact) => Promise<string>): Promise<void> {
    const repository = await this.repository();
    const access = this.services.repositories.access(this.step.attempt.run.namespace, repository, signal);
    for (const artifact of planArtifacts(this.step, repository).inputs) {
      await loadArtifact(artifact, await destinationOf(artifact), access);
    }
  }

  /** In the data folder, every attempt has keys of its own, and a run's keys have one prefix to be removed by. */
  private async repository(): Promise<ArtifactRepository> {
    const { attempt, workflow } = this.step;
    const repository = this.step.repository ?? (await this.services.repositories.of(attempt.run.namespace, workflow));
    const keyFormat = `${ownKeyOf(attempt.run)}/${attempt.podName}${attempt.epoch > 0 ? `.${attempt.epoch}` : ''}`;
    return isKeyOnly(storeOf(repository) ?? NO_REPOSITORY)
      ? { ...repository, s3: { keyFormat, ...repository.s3 } }
      : repository;
  }
}
