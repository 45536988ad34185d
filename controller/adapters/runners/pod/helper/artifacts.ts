// Moves a step's artifacts, inside its pod: with its network, its cloud identity and the secrets that it was given.

import type { ArtifactAccess } from '@/controller/adapters/artifacts/access';
import { describeLocation } from '@/controller/adapters/artifacts/locations';
import { remove } from '@/controller/adapters/artifacts/stores/stores';
import { loadArtifact, saveArtifact } from '@/controller/adapters/artifacts/transfer';
import { resolveInFolder } from '@/controller/adapters/executor/mounts';
import { NetworkGuard } from '@/controller/adapters/outbound/guard';
import type { Artifact } from '@/lib/model/artifact';
import { messageOf } from '@/lib/model/json';
import type { KeySelector } from '@/lib/model/objects';
import type { ShimOutputs } from '../shim-protocol';
import { secretVariable, type Transfer } from './job';

export function accessWith(secrets: readonly KeySelector[]): ArtifactAccess {
  return {
    secret: async ({ name, key }) =>
      process.env[secretVariable(secrets.findIndex((each) => each.name === name && each.key === key))] ?? '',
    guard: new NetworkGuard({ allowPrivateNetworks: true }),
    mayUseOwnIdentity: () => true,
  };
}

export async function loadAll(transfers: readonly Transfer[], access: ArtifactAccess): Promise<void> {
  for (const transfer of transfers) {
    const { artifact } = transfer;
    if (await loadArtifact(artifact, await locate(transfer), access)) console.log(`loaded ${artifact.name}`);
  }
}

/** One that fails does not cost the others. */
export async function saveAll(transfers: readonly Transfer[], access: ArtifactAccess): Promise<ShimOutputs> {
  const artifacts: Artifact[] = [];
  const problems: string[] = [];
  for (const transfer of transfers) {
    const { artifact, reported = artifact } = transfer;
    try {
      if (!(await saveArtifact(artifact, await locate(transfer), access))) continue;
      artifacts.push(reported);
      console.log(`saved ${artifact.name} to ${describeLocation(artifact)}`);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { artifacts, trouble: problems.join('; ') };
}

export async function deleteAll(artifacts: readonly Artifact[], access: ArtifactAccess): Promise<void> {
  const problems: string[] = [];
  for (const artifact of artifacts) {
    await remove(artifact, access).catch((error) =>
      problems.push(`${describeLocation(artifact)}: ${messageOf(error)}`),
    );
  }
  if (problems.length > 0) throw new Error(problems.join('; '));
}

function locate({ root, file }: Transfer): Promise<string> {
  return resolveInFolder(root, file.slice(root.length));
}
