// The pod of a data step lists with its own network, secrets and cloud identity, and so with none of the server's.

import type { Step } from '@/controller/ports/runner';
import type { Artifact, ArtifactRepository } from '@/lib/model/artifact';
import { locatedData } from '../../data/source';
import { MAIN, type PodConfig } from '../layout';
import { answering, type Drafted, helperContainer } from './answering';
import { draftSpec } from './draft';
import { secretsIn } from './executor';

export function draftData(written: Step, config: PodConfig, repository: ArtifactRepository): Drafted {
  const data = locatedData(written.template, repository);
  const secrets = secretsIn([data.source.artifactPaths as Artifact]);
  const step = answering(written, helperContainer(MAIN, { verb: 'data', data, secrets }, config));
  return { step, draft: draftSpec(step, config) };
}
