// Puts the shim into a drafted pod. The plain case is one init container, which copies the shim, and `main`, whose
// shim also reports. A `wait` container reports instead when `main` cannot.

import type { ArtifactPlan } from '@/controller/adapters/artifacts/locations';
import type { Pod, PodContainer, PodSpec } from '@/controller/adapters/kubernetes/pod-kinds';
import type { Step } from '@/controller/ports/runner';
import type { ArtifactRepository } from '@/lib/model/artifact';
import type { EnvVar, VolumeMount } from '@/lib/model/pod';
import { runsHelper } from '@/lib/model/template';
import { stepVariables } from '../../step-variables';
import type { Transfer } from '../helper/job';
import { executorImageOf, IMAGE, INIT, MAIN, type PodConfig, SHARED_DIR, stopFileOf, WAIT } from '../layout';
import { SHIM_VARIABLE, toVariables } from '../shim-protocol';
import { joinMounts } from './containers';
import { executorContainer, HELPER_COMMAND, jobVariables, secretsIn } from './executor';
import { podMetadata } from './metadata';
import { confinedLike } from './security';
import { bareSpec, reportOptionsOf, resourceJobOf, shimOptionsOf } from './shim-spec';
import { type Loading, planLoading, planSaving, type Saving } from './transfers';
import { IMAGE_MOUNT, ourVolumes, SCRATCH_MOUNT, SCRIPT_MOUNT, SHARED_MOUNT, TOKEN_MOUNT } from './volumes';

/** Linux takes no longer argument. */
const MAX_ARGUMENT_BYTES = 128 * 1024 - 1;

export interface Entrypoint {
  readonly entrypoint?: readonly string[];
  readonly cmd?: readonly string[];
}

export interface PodParts {
  readonly step: Step;
  readonly config: PodConfig;
  readonly draft: PodSpec;
  readonly artifacts: ArtifactPlan;
  readonly repository: ArtifactRepository;
  /** By image, for the containers that `lackingCommand` lists. */
  readonly entrypoints: ReadonlyMap<string, Entrypoint>;
  /** Holds the token of `executor.serviceAccountName`. */
  readonly tokenSecret?: string;
}

interface PodPlan extends PodParts {
  readonly loading: Loading;
  readonly saving: Saving;
  /** The pod's own token is not there for the taking, or is not the one to report with. */
  readonly hasOwnToken: boolean;
  readonly reporter: typeof MAIN | typeof WAIT;
}

export function lackingCommand(draft: PodSpec): PodContainer[] {
  return draft.containers.filter(({ name, command }) => name !== WAIT && !command?.length);
}

export function buildPod(parts: PodParts): Pod {
  const plan = planOf(parts);
  const { step, config, draft } = plan;
  const own = draft.containers.filter(({ name }) => name !== WAIT);
  const needsInit = plan.loading.transfers.length > 0 || own.some((each) => shimPathIn(each, config) === undefined);
  const initContainers = [
    ...(needsInit ? [initContainer(plan)] : []),
    ...(draft.initContainers ?? [])
      .filter(({ name }) => name !== INIT)
      .map((container) =>
        extended(container, variablesOf(container, step), [SHARED_MOUNT, ...inputMountsOf(container, plan)]),
      ),
  ];
  const pod = { ...draft, initContainers, containers: plan.reporter === WAIT ? draft.containers : own };
  const containers = [
    ...own.map((container) => wrapped(container, pod, plan)),
    ...(plan.reporter === WAIT ? [waitContainer(pod, plan)] : []),
  ];
  const added = ourVolumes([...initContainers, ...containers], executorContainer(INIT, config), plan.tokenSecret);
  const volumes = [...(draft.volumes ?? []), ...added];
  return { metadata: podMetadata(step, config), spec: { ...pod, containers, volumes } };
}

function planOf(parts: PodParts): PodPlan {
  const { step, draft, artifacts, tokenSecret } = parts;
  const main = draft.containers.find(({ name }) => name === MAIN);
  const saving = planSaving(step, artifacts, parts.repository, main);
  const hasOwnToken = tokenSecret !== undefined || draft.automountServiceAccountToken === false;
  const isAlone = main !== undefined && draft.containers.every(({ name }) => name === MAIN || name === WAIT);
  // Where `main` is our helper, it may have the token.
  const mainMayReport = isAlone && saving.transfers.length === 0 && (!hasOwnToken || runsHelper(step.template));
  return {
    ...parts,
    loading: planLoading(artifacts, main),
    saving,
    hasOwnToken,
    reporter: mainMayReport ? MAIN : WAIT,
  };
}

/** Where the container has the shim without an init container's help. */
function shimPathIn({ image }: PodContainer, config: PodConfig): string | undefined {
  if (image === executorImageOf(config)) return IMAGE.shim;
  return config.initlessPod?.enabled ? IMAGE_MOUNT.mountPath + IMAGE.shim : undefined;
}

function wrapped(container: PodContainer, pod: PodSpec, plan: PodPlan): PodContainer {
  const { step, config } = plan;
  const { name } = container;
  const shim = shimPathIn(container, config) ?? `${SHARED_DIR}/shim`;
  const { command, args } = commandLineOf(container, plan);
  const areArgsTooLong = args.some((argument) => Buffer.byteLength(argument) > MAX_ARGUMENT_BYTES);
  const inputs = plan.loading.mainMounts.map(({ mountPath }) => mountPath);
  const spec = {
    ...bareSpec(container),
    ...shimOptionsOf(name, step, pod, plan.artifacts, plan.saving),
    // A preStop hook must run before the signal, and only the kubelet can see to that.
    stopFile: container.lifecycle ? undefined : stopFileOf(step.attempt),
    args: areArgsTooLong ? args : undefined,
    inputs: name === MAIN && inputs.length > 0 ? inputs : undefined,
    report: plan.reporter === name ? reportOptionsOf(step, pod, config) : undefined,
  };
  const job = name === MAIN ? resourceJobOf(step) : undefined;
  const isHelper = name === MAIN && runsHelper(step.template);
  const variables = [
    ...variablesOf(container, step),
    ...toVariables(SHIM_VARIABLE, spec),
    ...(job ? jobVariables(job) : []),
  ];
  const mounts = [
    SHARED_MOUNT,
    ...(shim.startsWith(IMAGE_MOUNT.mountPath) ? [IMAGE_MOUNT] : []),
    ...(spec.script ? [SCRIPT_MOUNT] : []),
    ...inputMountsOf(container, plan),
    ...(isHelper && plan.hasOwnToken ? [TOKEN_MOUNT] : []),
  ];
  return {
    ...extended(container, variables, mounts),
    command: [shim, 'run', ...command],
    args: areArgsTooLong ? undefined : args,
  };
}

function commandLineOf(
  { command, args, image = '' }: PodContainer,
  { entrypoints }: PodPlan,
): { command: readonly string[]; args: readonly string[] } {
  if (command?.length) return { command, args: args ?? [] };
  const { entrypoint = [], cmd = [] } = entrypoints.get(image) ?? {};
  // The kubelet would expand `$(NAME)` and `$$` in these, as it does not when they come from the image.
  const verbatim = (words: readonly string[]): string[] => words.map((word) => word.replaceAll('$', '$$$$'));
  return { command: verbatim(entrypoint), args: args?.length ? args : verbatim(cmd) };
}

function initContainer(plan: PodPlan): PodContainer {
  const { transfers, helperMounts } = plan.loading;
  const drafted = plan.draft.initContainers?.find(({ name }) => name === INIT) ?? executorContainer(INIT, plan.config);
  const container = { ...drafted, command: [IMAGE.shim, 'install', SHARED_DIR] };
  return asExecutor(container, plan, 'load', transfers, helperMounts);
}

function waitContainer(pod: PodSpec, plan: PodPlan): PodContainer {
  const { transfers, helperMounts } = plan.saving;
  const drafted = plan.draft.containers.find(({ name }) => name === WAIT) ?? executorContainer(WAIT, plan.config);
  const spec = { ...bareSpec(drafted), report: reportOptionsOf(plan.step, pod, plan.config) };
  const container = extended(drafted, toVariables(SHIM_VARIABLE, spec), plan.hasOwnToken ? [TOKEN_MOUNT] : []);
  return asExecutor({ ...container, command: [IMAGE.shim, 'wait'] }, plan, 'save', transfers, helperMounts);
}

/** Node joins the pod only when there are artifacts to move. */
function asExecutor(
  container: PodContainer,
  { draft }: PodPlan,
  verb: 'load' | 'save',
  items: readonly Transfer[],
  mounts: readonly VolumeMount[],
): PodContainer {
  const main = draft.containers.find(({ name }) => name === MAIN) ?? draft.containers[0];
  const securityContext = container.securityContext ?? confinedLike(main?.securityContext);
  if (items.length === 0) return extended({ ...container, securityContext }, [], [SHARED_MOUNT]);
  const variables = jobVariables({ verb, items, secrets: secretsIn(items.map(({ artifact }) => artifact)) });
  const helper = { ...container, securityContext, args: HELPER_COMMAND };
  return extended(helper, variables, [SHARED_MOUNT, SCRATCH_MOUNT, ...mounts]);
}

function variablesOf({ name: container }: PodContainer, step: Step): EnvVar[] {
  return Object.entries(stepVariables(step, container, `${SHARED_DIR}/progress`)).map(([name, value]) => ({
    name,
    value,
  }));
}

/** Input artifacts are among the mounts that `mirrorVolumeMounts` copies. */
function inputMountsOf({ name }: PodContainer, { step: { template }, loading }: PodPlan): readonly VolumeMount[] {
  const companions = [...(template.initContainers ?? []), ...(template.sidecars ?? [])];
  return name === MAIN || companions.some((each) => each.name === name && each.mirrorVolumeMounts)
    ? loading.mainMounts
    : [];
}

function extended(container: PodContainer, env: readonly EnvVar[], mounts: readonly VolumeMount[]): PodContainer {
  return {
    ...container,
    env: [...(container.env ?? []), ...env],
    volumeMounts: joinMounts(container.volumeMounts, mounts),
  };
}
