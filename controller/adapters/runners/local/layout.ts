// The data folder, as far as steps use it:
//   open-runs/<run uid>                     a run that may have live steps
//   steps/<run uid>/<node id>.<epoch>/      an attempt: logs and journals, and `work/` until it is released
//   steps/<run uid>/claims/<name>/          the run's `volumeClaimTemplates`
//   volumes/<namespace>/<claim name>/       claims that outlive runs

import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { sha256 } from '@/controller/base/digest';
import type { Attempt, RunId } from '@/controller/ports/runner';
import { isMissing, safeName } from '../../executor/files';

const CLAIMS = 'claims';

export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch (error) {
    if (isMissing(error)) return [];
    throw error;
  }
}

export class AttemptFolder {
  constructor(readonly path: string) {}

  /** Names the attempt outside the data folder. A restarted server works out the same one. */
  get id(): string {
    return sha256(this.path, 16);
  }

  /** It was prepared, and has not been released. */
  get isAdoptable(): boolean {
    return existsSync(this.prepared) && existsSync(this.work);
  }

  /** Exists once the inputs are in place. From then on the attempt is adopted, never set up again. */
  get prepared(): string {
    return join(this.path, 'prepared.json');
  }

  /** All that goes when the attempt is released. */
  get work(): string {
    return join(this.path, 'work');
  }

  /** The step can write here: it holds the script and the progress file. */
  get shared(): string {
    return join(this.work, 'argo');
  }

  scratch(kind: string, name: string): string {
    return join(this.work, `${kind}-${safeName(name)}`);
  }

  log(container: string): string {
    return join(this.path, `${safeName(container)}.log`);
  }

  /** `round` counts a container set's retries from 0. */
  journal(container: string, round: number): string {
    return join(this.path, `${safeName(container)}.${round}.journal`);
  }

  journals(): { container: string; path: string }[] {
    return namesIn(this.path).flatMap((name) => {
      const container = /^(.*)\.\d+\.journal$/.exec(name)?.[1];
      return container === undefined ? [] : [{ container: decodeURIComponent(container), path: join(this.path, name) }];
    });
  }
}

export class FolderLayout {
  constructor(readonly dataDir: string) {}

  get openRuns(): string {
    return join(this.dataDir, 'open-runs');
  }

  openRun(run: RunId): string {
    return join(this.openRuns, safeName(run.uid));
  }

  get steps(): string {
    return join(this.dataDir, 'steps');
  }

  run(run: RunId): string {
    return join(this.steps, safeName(run.uid));
  }

  attempt({ run, nodeId, epoch }: Attempt): AttemptFolder {
    return new AttemptFolder(join(this.run(run), `${safeName(nodeId)}.${epoch}`));
  }

  attempts(run: RunId): AttemptFolder[] {
    const folder = this.run(run);
    return namesIn(folder)
      .filter((name) => /\.\d+$/.test(name))
      .map((name) => new AttemptFolder(join(folder, name)));
  }

  claims(run: RunId): string {
    return join(this.run(run), CLAIMS);
  }

  volume(namespace: string, claimName: string): string {
    return join(this.dataDir, 'volumes', safeName(namespace), safeName(claimName));
  }
}
