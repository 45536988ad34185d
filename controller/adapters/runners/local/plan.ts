import type { Step } from '@/controller/ports/runner';
import type { Container, Volume, VolumeMount } from '@/lib/model/pod';
import { DEFAULT_GRACE_SECONDS } from '@/lib/model/pod';
import { type ContainerSet, type Template, templateType, type UserContainer } from '@/lib/model/template';
import { type LocalPodSpec, patchPodSpec } from './pod-spec';

export const MAIN = 'main';

export interface PlannedContainer extends Container {
  readonly name: string;
  /** The members of its set that must succeed first. */
  readonly dependencies?: readonly string[];
  readonly mirrorVolumeMounts?: boolean;
}

/** The config's `images`: what a container without a `command` runs, in any runtime. */
export type ImageCommands = Readonly<Record<string, { entrypoint?: readonly string[]; cmd?: readonly string[] }>>;

/** A step as the pod that it would be on a cluster. */
export interface Plan {
  readonly init: readonly PlannedContainer[];
  /** `main`, or the members of a container set. */
  readonly mains: readonly PlannedContainer[];
  readonly sidecars: readonly PlannedContainer[];
  readonly volumes: readonly Volume[];
  readonly graceMs: number;
  /** Pod settings that were given and mean nothing on one machine. */
  readonly unused: readonly string[];
}

const CLUSTER_SETTINGS = [
  'serviceAccountName',
  'nodeSelector',
  'affinity',
  'tolerations',
  'schedulerName',
  'priorityClassName',
  'podPriorityClassName',
  'securityContext',
  'hostAliases',
  'hostNetwork',
  'dnsPolicy',
  'dnsConfig',
  'imagePullSecrets',
  'podResources',
  'resourceClaims',
  'podDisruptionBudget',
];

export function containersOf({ init, mains, sidecars }: Plan): PlannedContainer[] {
  return [...init, ...mains, ...sidecars];
}

export function planOf({ template, workflow }: Step, images: ImageCommands = {}): Plan {
  const mains = mainsOf(template);
  const mirrored = mains.flatMap((main) => main.volumeMounts ?? []);
  const written: LocalPodSpec = {
    initContainers: (template.initContainers ?? []).map((each, i) => helperOf(each, `init-${i}`, mirrored)),
    containers: [...mains, ...(template.sidecars ?? []).map((each, i) => helperOf(each, `sidecar-${i}`, mirrored))],
    volumes: [...(template.volumes ?? []), ...(workflow.volumes ?? [])],
  };
  const patched = patchPodSpec(written, [workflow.podSpecPatch, template.podSpecPatch]);
  const { initContainers = [], containers = [], volumes = [], terminationGracePeriodSeconds, ...rest } = patched;
  const isMain = ({ name }: PlannedContainer): boolean => mains.some((main) => main.name === name);
  const withCommand = (container: PlannedContainer): PlannedContainer => {
    const known = container.command?.length ? undefined : images[container.image ?? ''];
    return known
      ? { ...container, command: known.entrypoint, args: container.args ?? (template.script ? [] : known.cmd) }
      : container;
  };
  const plan: Plan = {
    init: initContainers.map(withCommand),
    mains: inDependencyOrder(containers.filter(isMain)).map(withCommand),
    sidecars: containers.filter((each) => !isMain(each)).map(withCommand),
    volumes,
    graceMs: (terminationGracePeriodSeconds ?? DEFAULT_GRACE_SECONDS) * 1000,
    unused: [
      ...CLUSTER_SETTINGS.filter((name) => name in template || name in workflow),
      ...Object.keys(rest).map((name) => `podSpecPatch.${name}`),
    ],
  };
  refuseRepeatedNames(plan);
  return plan;
}

function mainsOf(template: Template): PlannedContainer[] {
  if (template.container) return [{ ...template.container, name: MAIN }];
  if (template.containerSet) return membersOf(template.containerSet);
  if (!template.script) throw new Error(`a ${templateType(template)} template needs a cluster; this is local mode`);
  const { source: _source, ...container } = template.script;
  return [{ ...container, name: MAIN }];
}

function membersOf({ containers, volumeMounts = [] }: ContainerSet): PlannedContainer[] {
  return containers.map((each) => ({ ...each, volumeMounts: [...(each.volumeMounts ?? []), ...volumeMounts] }));
}

function helperOf(
  container: UserContainer,
  fallbackName: string,
  mainMounts: readonly VolumeMount[],
): PlannedContainer {
  const mounts = [...(container.mirrorVolumeMounts ? mainMounts : []), ...(container.volumeMounts ?? [])];
  const volumeMounts = [...new Map(mounts.map((mount) => [mount.mountPath, mount])).values()];
  return { ...container, name: container.name || fallbackName, volumeMounts };
}

function inDependencyOrder(members: readonly PlannedContainer[]): PlannedContainer[] {
  const placed = new Map<string, PlannedContainer>();
  const waiting = new Set(members);
  while (waiting.size > 0) {
    const next = [...waiting].find(({ dependencies = [] }) => dependencies.every((name) => placed.has(name)));
    if (!next) throw new Error("the container set's dependencies form a cycle or name an unknown container");
    if (placed.has(next.name)) throw new Error(`two containers are named "${next.name}"`);
    placed.set(next.name, next);
    waiting.delete(next);
  }
  return [...placed.values()];
}

function refuseRepeatedNames(plan: Plan): void {
  const repeated = containersOf(plan).find(({ name }, i, all) => all.findIndex((each) => each.name === name) < i);
  if (repeated) throw new Error(`two containers are named "${repeated.name}"`);
}
