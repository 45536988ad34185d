import { existsSync } from 'node:fs';
import { appendFile, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Log } from '@/controller/base/log';
import type { RunId } from '@/controller/ports/runner';
import type { Artifact, S3Location } from '@/lib/model/artifact';
import { messageOf } from '@/lib/model/json';
import { describeLocation } from '../../artifacts/locations';
import type { Repositories } from '../../artifacts/repositories';
import { remove } from '../../artifacts/stores/stores';
import { unlessMissing } from '../../executor/files';
import type { Layout } from './layout';

type Moment = 'OnWorkflowCompletion' | 'OnWorkflowDeletion';

/** The prefix of the keys that we choose for a run's artifacts in the data folder. */
export function ownKeyOf({ name, uid }: RunId): string {
  return `${name}-${uid}`;
}

/** Artifact GC. What is to go is listed in the run's folder as it is saved, since a deleted run cannot be asked. */
export class ArtifactCollector {
  constructor(
    private readonly layout: Layout,
    private readonly repositories: Repositories,
    private readonly log: Log,
  ) {}

  async note(run: RunId, { s3 }: Artifact, strategy: string | undefined): Promise<void> {
    if (strategy === 'Never') await this.keep(run);
    if (!s3 || (strategy !== 'OnWorkflowCompletion' && strategy !== 'OnWorkflowDeletion')) return;
    await appendFile(this.listOf(run, strategy), `${JSON.stringify(s3)}\n`);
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
      const s3: S3Location = JSON.parse(line);
      await remove({ s3 }, this.repositories.access(run.namespace, { s3 })).catch((error) => {
        left.push(line);
        this.log.warn(
          { workflow: run.name, artifact: describeLocation({ s3 }), error: messageOf(error) },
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
    await remove({ s3: { key: ownKeyOf(run) } }, this.repositories.access(run.namespace, {}));
  }

  private listOf(run: RunId, moment: Moment): string {
    return join(this.layout.run(run), `collect-${moment}`);
  }

  private keepMarkerOf(run: RunId): string {
    return join(this.layout.run(run), 'keep-artifacts');
  }
}
