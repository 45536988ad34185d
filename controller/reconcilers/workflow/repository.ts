import type { Decision } from '@/controller/engine/types';
import type { RepositoryChoice } from '@/controller/ports/artifact-store';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { withRepositoryRef } from '@/lib/model/artifact-repository-ref';
import { specOf } from '@/lib/model/run';

/** What is remembered of a run between passes. */
export interface RepositoryMemo {
  /** One that is not worth storing, because it names no store, with the uid and epoch for which it was found. */
  emptyRepository?: { readonly of: string; readonly value: ArtifactRepository };
}

/** Settles a run's artifact repository in the write that starts its first step, and gives it to each step. */
export async function withRepository(
  decision: Decision,
  repositories: RepositoryChoice,
  memo: RepositoryMemo,
): Promise<Decision> {
  if (!decision.effects.some(({ kind }) => kind === 'start')) return decision;
  let { after } = decision.patch;
  const of = `${after.metadata.uid}/${after.status.epoch}`;
  let repository =
    repositories.keptBy(after.status) ?? (memo.emptyRepository?.of === of ? memo.emptyRepository.value : undefined);
  if (!repository) {
    // The runner meets the same fault, and reports it on the step.
    const ref = await repositories.resolve(after.metadata.namespace, specOf(after)).catch(() => undefined);
    if (!ref) return decision;
    const status = withRepositoryRef(after.status, ref);
    repository = ref.artifactRepository;
    if (repositories.keptBy(status)) after = { ...after, status };
    else memo.emptyRepository = { of, value: repository };
  }
  const effects = decision.effects.map((effect) =>
    effect.kind === 'start' ? { ...effect, step: { ...effect.step, repository } } : effect,
  );
  return { ...decision, patch: { ...decision.patch, after }, effects };
}
