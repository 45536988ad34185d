import { existsSync } from 'node:fs';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Log } from '@/controller/base/log';
import type { ArtifactAccess } from '@/controller/ports/artifact-store';
import type { RunId } from '@/controller/ports/runner';
import type { Artifact, ArtifactLocation, S3Location } from '@/lib/model/artifact';
import { storeOf } from '@/lib/model/artifact-location';
import { messageOf } from '@/lib/model/json';
import { confined } from '../../artifacts/archive/unpacker';
import { describeLocation } from '../../artifacts/locations';
import { type Receipt, Receipts } from '../../artifacts/receipts';
import type { Repositories } from '../../artifacts/repositories';
import { unlessMissing } from '../../executor/files';
import { removeTree } from '../../executor/remove-tree';
import type { FolderLayout } from './layout';

type Moment = 'OnWorkflowCompletion' | 'OnWorkflowDeletion';

interface GarbageEntry {
  readonly location: ArtifactLocation;
  readonly receipt?: Receipt;
}

/** Format 1 lists only S3 locations. Of those, one that is a single object can still be deleted safely. */
function parseEntry(line: string): GarbageEntry {
  const entry: GarbageEntry | S3Location = JSON.parse(line);
  return 'location' in entry ? entry : { location: { s3: entry } };
}

/** The prefix of the keys that we choose for a run's artifacts in the data folder. */
export function ownKeyOf({ name, uid }: RunId): string {
  return `${name}-${uid}`;
}

/** Artifact GC. What is to go is listed in the run's folder as it is saved, since a deleted run cannot be asked. */
export class ArtifactCollector {
  constructor(
    private readonly layout: FolderLayout,
    private readonly repositories: Repositories,
    private readonly log: Log,
  ) {}

  /** `keys` have just been written for the artifact. */
  async note(
    run: RunId,
    saved: { artifact: Artifact; keys: readonly string[]; strategy?: string },
    access: ArtifactAccess,
  ): Promise<void> {
    const { artifact, keys, strategy } = saved;
    if (strategy === 'Never') await this.keep(run);
    if (strategy !== 'OnWorkflowCompletion' && strategy !== 'OnWorkflowDeletion') return;
    const store = storeOf(artifact);
    const receipt = await (await Receipts.of(artifact, access))?.make(keys);
    if (!store || !receipt) return;
    const entry: GarbageEntry = { location: { [store.name]: store.settings }, receipt };
    await appendFile(this.listOf(run, strategy), `${JSON.stringify(entry)}\n`);
  }

  /** The run's artifacts in the data folder are to outlive it. */
  async keep(run: RunId): Promise<void> {
    await writeFile(this.keepMarkerOf(run), '').catch(unlessMissing);
  }

  /** A store that refuses must not hold the run for ever, so that is logged. Deleting the run tries again. */
  async collect(run: RunId, moment: Moment): Promise<void> {
    const list = (await readFile(this.listOf(run, moment), 'utf8').catch(unlessMissing)) ?? '';
    const left: string[] = [];
    for (const line of new Set(list.match(/^\{.*\}\n/gm))) {
      const entry = parseEntry(line);
      await this.delete(run, entry).catch((error) => {
        left.push(line);
        this.log.warn(
          { workflow: run.name, artifact: describeLocation(entry.location), error: messageOf(error) },
          'an artifact could not be collected',
        );
      });
    }
    // Its key may be used again, by another run, so what is gone must leave the list.
    if (list !== '') await writeFile(this.listOf(run, moment), left.join(''));
  }

  /** Removes what we keep for the run under keys of our own choosing. */
  async forget(run: RunId): Promise<void> {
    if (existsSync(this.keepMarkerOf(run)) || !existsSync(this.layout.run(run))) return;
    const { folder } = this.repositories.access(run.namespace, {});
    if (folder) await removeTree(confined(folder, ownKeyOf(run)));
  }

  private async delete({ namespace }: RunId, { location, receipt }: GarbageEntry): Promise<void> {
    const receipts = await Receipts.of(location, this.repositories.access(namespace, location));
    await receipts?.deleteListed(receipt ?? [{ key: receipts.key }]);
  }

  private listOf(run: RunId, moment: Moment): string {
    return join(this.layout.run(run), `collect-${moment}`);
  }

  private keepMarkerOf(run: RunId): string {
    return join(this.layout.run(run), 'keep-artifacts');
  }
}
