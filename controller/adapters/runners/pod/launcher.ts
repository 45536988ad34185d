// Creates an attempt's pod, or finds that it exists.

import type { Step } from '@/controller/ports/runner';
import type { ArtifactRepository } from '@/lib/model/artifact';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import type { Stored } from '@/lib/model/objects';
import type { ArtifactPlan } from '../../artifacts/locations';
import { POD, type Pod, SERVICE_ACCOUNT } from '../../kubernetes/pod-kinds';
import type { ArtifactJobs } from './artifact-gc';
import { planForPod, repositoryOf } from './artifacts';
import type { Drafted } from './build/answering';
import { draftSpec } from './build/draft';
import { buildPod } from './build/pod';
import { executorAccountOf } from './build/settings';
import type { PodContext } from './context';
import { givesAnswer } from './helper/answer';
import type { HelperUser } from './helper-user';
import { belongsTo, ownerReferenceOf, podKeyOf, precedes, runOf } from './identity';
import { Entrypoints } from './images/entrypoints';
import { deletePod, letGo } from './pod-calls';
import { RateLimit } from './rate-limit';
import { Held } from './refusals';
import { createRunObjects, unlessItExists } from './run-objects';
import { saveLogs } from './saved-logs';

const TOKEN_SECRET_ANNOTATION = 'workflows.argoproj.io/service-account-token.name';

const NO_ARTIFACTS: ArtifactPlan = { inputs: [], outputs: [], logs: new Map() };

interface PreparedPod {
  readonly pod: Pod;
  readonly artifacts: ArtifactPlan;
}

export class Launcher {
  private readonly entrypoints: Entrypoints;
  private readonly rateLimit: RateLimit;
  /** By run uid: its claims and budget are made, and its repository is found, once. */
  private readonly prepared = new Map<string, Promise<ArtifactRepository>>();

  constructor(
    private readonly context: PodContext,
    private readonly artifactJobs: ArtifactJobs,
    private readonly helperUser: HelperUser,
  ) {
    this.rateLimit = new RateLimit(context);
    this.entrypoints = new Entrypoints(context);
  }

  /** Everything short of the pod itself. `holdAfter` says whether a rejection will pass. */
  async prepare(written: Step): Promise<PreparedPod> {
    const { config } = this.context;
    const { step, draft, podUser } = await this.draft(written);
    const entrypoints = await this.entrypoints.forPod(draft, step.attempt.run.namespace);
    const tokenSecret = await this.tokenSecretOf(step, executorAccountOf(step));
    const repository = await this.prepareRun(step);
    const artifacts = givesAnswer(step.template) ? NO_ARTIFACTS : planForPod(step, repository);
    const pod = buildPod({ step, config, draft, entrypoints, artifacts, repository, tokenSecret });
    const spec = await this.helperUser.settle(pod, podUser);
    await this.rateLimit.take();
    return { pod: { ...pod, spec }, artifacts };
  }

  /** The pod's name is the attempt's, so however often this is called there is one pod. */
  async create(step: Step, { pod, artifacts }: PreparedPod): Promise<Stored<Pod>> {
    const { client } = this.context;
    const { attempt } = step;
    const created = await client.create(POD, pod).catch(unlessItExists);
    if (created) this.artifactJobs.noteOutputs(step, [...artifacts.outputs, ...artifacts.logs.values()]);
    const existing = created ?? (await client.get(POD, podKeyOf(attempt)));
    if (existing && belongsTo(existing.metadata, attempt, false)) return existing;
    if (existing && !precedes(existing.metadata, attempt, ownerReferenceOf(step).kind)) {
      throw new HeadwayError('Invalid', `a pod named ${attempt.podName} exists, and is not this step's`);
    }
    if (existing) {
      await this.saveLogsOf(existing, attempt.run.uid);
      await deletePod(client, existing.metadata);
      await letGo(client, existing);
    }
    throw new Held('api', `The pod ${attempt.podName} of an earlier attempt has yet to go`);
  }

  forget(runUid: string): void {
    this.prepared.delete(runUid);
  }

  private async draft(step: Step): Promise<Drafted> {
    const { context } = this;
    if (step.template.data) {
      return (await import('./build/data')).draftData(step, context.config, await this.prepareRun(step));
    }
    if (!step.template.plugin) return { step, draft: draftSpec(step, context.config) };
    const [{ findPlugins }, { draftPlugin }] = await Promise.all([import('./plugins'), import('./build/plugin')]);
    const found = await findPlugins(context, step, (account) => this.tokenSecretOf(step, account));
    return draftPlugin(step, context.config, found);
  }

  private async saveLogsOf(earlier: Stored<Pod>, runUid: string): Promise<void> {
    const { metadata } = earlier;
    if (metadata.deletionTimestamp || runOf(metadata)?.uid !== runUid) return;
    await saveLogs(this.context, earlier).catch((error: unknown) => {
      throw new Held('api', `The log of the earlier attempt cannot be saved yet: ${messageOf(error)}`);
    });
  }

  private prepareRun(step: Step): Promise<ArtifactRepository> {
    const { run } = step.attempt;
    const preparing =
      this.prepared.get(run.uid) ??
      createRunObjects(this.context.client, step)
        .then(() => step.repository ?? repositoryOf(this.context, run, step.workflow))
        .catch((error: unknown) => {
          this.forget(run.uid);
          throw error;
        });
    this.prepared.set(run.uid, preparing);
    return preparing;
  }

  /** A pod is given tokens of its own account only, so another's must come from a Secret, named as Argo names it. */
  private async tokenSecretOf(step: Step, name: string | undefined): Promise<string | undefined> {
    if (!name) return undefined;
    const account = await this.context.client.get(SERVICE_ACCOUNT, { namespace: step.attempt.run.namespace, name });
    if (!account) throw new Held('config', `The service account ${name} does not exist`);
    const named = account.secrets?.[0]?.name ?? account.metadata.annotations?.[TOKEN_SECRET_ANNOTATION];
    return named ?? `${name}.service-account-token`;
  }
}
