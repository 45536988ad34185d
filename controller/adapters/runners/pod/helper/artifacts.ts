// Moves a step's artifacts, inside its pod: with its network, its cloud identity and the secrets that it was given.

import { describeLocation } from '@/controller/adapters/artifacts/locations';
import { Receipts } from '@/controller/adapters/artifacts/receipts';
import { loadArtifact, saveArtifact } from '@/controller/adapters/artifacts/transfer';
import type { ArtifactAccess } from '@/controller/ports/artifact-store';
import type { Artifact } from '@/lib/model/artifact';
import { messageOf } from '@/lib/model/json';
import type { KeySelector } from '@/lib/model/objects';
import type { ShimOutputs } from '../shim-protocol';
import { locate, sourceOf } from './handover';
import { secretVariable, type Transfer } from './job';

export function accessWith(secrets: readonly KeySelector[]): ArtifactAccess {
  return {
    secret: async ({ name, key }) =>
      process.env[secretVariable(secrets.findIndex((each) => each.name === name && each.key === key))] ?? '',
    outbound: { allowPrivateNetworks: true },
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
    const { artifact, reported = artifact, receiptFor } = transfer;
    try {
      const { source, modes } = await sourceOf(transfer);
      const keys = await saveArtifact(artifact, source, access, { modes });
      if (!keys) continue;
      const receipts = receiptFor && (await Receipts.of(artifact, access));
      if (receipts)
        await receipts
          .save(receiptFor, await receipts.make(keys))
          .catch((error) =>
            console.log(`artifactGC will leave ${artifact.name}, since its receipt was not saved: ${messageOf(error)}`),
          );
      artifacts.push(reported);
      console.log(`saved ${artifact.name} to ${describeLocation(artifact)}`);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  return { artifacts, trouble: problems.join('; ') };
}

export async function deleteAll(artifacts: readonly Artifact[], runUid: string, access: ArtifactAccess): Promise<void> {
  const problems: string[] = [];
  for (const artifact of artifacts) {
    await Receipts.of(artifact, access)
      .then((receipts) => receipts?.deleteSaved(runUid))
      .catch((error) => problems.push(`${describeLocation(artifact)}: ${messageOf(error)}`));
  }
  if (problems.length > 0) throw new Error(problems.join('; '));
}
