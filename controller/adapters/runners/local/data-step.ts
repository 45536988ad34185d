// In local mode the server itself carries out a data template, with the access that it has to any other artifact.

import { messageOf } from '@/lib/model/json';
import type { Repositories } from '../../artifacts/repositories';
import { runData } from '../data/run';
import { locatedData } from '../data/source';
import { EXIT_TROUBLE } from '../pod/shim-protocol';
import type { RunServerStep } from '../server/step';

export function dataStep(repositories: Repositories): RunServerStep {
  return async ({ attempt: { run }, template, workflow, repository: kept }, { signal }) => {
    const repository = kept ?? (await repositories.of(run.namespace, workflow));
    try {
      const result = await runData(
        locatedData(template, repository),
        repositories.access(run.namespace, repository, signal),
      );
      const parameters = template.outputs?.parameters?.filter(({ value }) => value != null);
      return { phase: 'Succeeded', outputs: { result, parameters, exitCode: '0' } };
    } catch (error) {
      signal.throwIfAborted();
      // As on a cluster, where a container exits.
      return { phase: 'Failed', message: messageOf(error), outputs: { exitCode: String(EXIT_TROUBLE) } };
    }
  };
}
