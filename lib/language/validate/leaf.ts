// Templates that do work of their own.
import type { VolumeMount } from '../../model/pod';
import type { ContainerSet, ResourceTemplate, Template } from '../../model/template';
import { quoted } from '../errors';
import { LIMITS } from '../limits';
import { readManifests } from '../manifests';
import { guidance } from '../suggest';
import { hasTags } from '../tags';
import { Expander } from '../yaml/expand';
import { checkData } from './data';
import { cycleMessage, ordered } from './graph';
import { checkNames, FIELD_NAME } from './names';
import { CHECK_STEPS, type Place } from './place';
import { checkPlugin } from './plugins';
import { checkDuration } from './settings';
import { checkExpressionAt } from './variables';

const RESERVED_CONTAINER = /^(?:wait$|supervisor$|artifact-plugin-)/;

function checkMounts(
  mounts: readonly VolumeMount[] | undefined,
  at: Place,
  others: [string | undefined, Place][],
): void {
  const paths = at
    .each('volumeMounts', mounts)
    .map(([{ mountPath }, place]) => [mountPath, place.in('mountPath')] as const);
  const taken = new Set<string | undefined>();
  for (const [path, place] of [...paths, ...others]) {
    if (path && taken.has(path)) place.error(`something else is already mounted at ${quoted(path)}`);
    taken.add(path);
  }
}

function checkNotReserved(containers: readonly (readonly [{ name?: string }, Place])[]): void {
  for (const [{ name = '' }, at] of containers) {
    if (RESERVED_CONTAINER.test(name)) at.in('name').error(`the container name ${quoted(name)} is reserved`);
  }
}

function checkContainerSet(set: ContainerSet, { inputs, outputs }: Template, at: Place): void {
  const containers = at.each('containers', set.containers);
  const indexes = new Map(set.containers.map(({ name }, index) => [name, index]));
  const isComputed = [...indexes.keys()].some(hasTags);
  if (containers.length === 0) at.in('containers').error('a container set needs at least one container');
  checkNames(containers, FIELD_NAME);
  checkNotReserved(containers);
  checkMounts(set.volumeMounts, at, []);
  checkDuration(set.retryStrategy?.duration, at.in('retryStrategy', 'duration'));
  for (const [container, place] of containers) {
    for (const [name, dependency] of place.each('dependencies', container.dependencies)) {
      if (indexes.has(name) || isComputed || hasTags(name)) continue;
      dependency.error(() => `container ${quoted(name)} is not defined${guidance(name, [...indexes.keys()])}`);
    }
  }
  const { cycle } = ordered(
    set.containers.map(({ dependencies = [] }) => dependencies.flatMap((name) => indexes.get(name) ?? [])),
  );
  if (cycle) at.in('containers', cycle[0] ?? 0).error(cycleMessage(cycle.map((index) => set.containers[index]?.name)));
  if (
    [inputs?.artifacts, outputs?.parameters, outputs?.artifacts].some((list) => list?.length) &&
    !indexes.has('main') &&
    !isComputed
  ) {
    at.in('containers').error("input artifacts and outputs need a container named 'main'");
  }
}

function checkResource({ action, manifest, manifestFrom }: ResourceTemplate, { inputs }: Template, at: Place): void {
  if (action === '') at.in('action').error('an action is required');
  if (action === 'get' || action === 'delete') return;
  if (!manifest === !manifestFrom) at.error("give either 'manifest' or 'manifestFrom'");
  const name = manifestFrom?.artifact.name;
  const artifacts = inputs?.artifacts?.map((each) => each.name) ?? [];
  if (name && !artifacts.includes(name)) {
    at.in('manifestFrom', 'artifact').error(`there is no input artifact ${quoted(name)}${guidance(name, artifacts)}`);
  }
  // A tag may stand for whole lines, so only a manifest without any can be judged before it is filled in.
  if (manifest && !hasTags(manifest)) checkYaml(manifest, at.in('manifest'));
}

/** Its step reads it in any case, so this is left out where it would use up the work that other checks need. */
function checkYaml(manifest: string, at: Place): void {
  if (at.budget.spent + manifest.length * CHECK_STEPS.sourceCharacter > LIMITS.checkWork / 3) return;
  const expander = new Expander();
  const broken = readManifests(manifest, { expander }).faults.find(({ severity }) => severity === 'error');
  if (broken) at.error(`${broken.message}, in line ${broken.position?.line} of the manifest`);
  at.budget.spend(manifest.length * CHECK_STEPS.sourceCharacter + 2 * expander.values);
}

function checkLimits({ activeDeadlineSeconds = 0, timeout, pendingTimeout, parallelism }: Template, at: Place): void {
  if (!/^\+?\d+$/.test(String(activeDeadlineSeconds)) && !hasTags(String(activeDeadlineSeconds))) {
    at.in('activeDeadlineSeconds').error('this must be a whole number of seconds above 0, or a variable');
  }
  if (timeout && /^[+-]?\d+$/.test(timeout)) at.in('timeout').error(`a timeout needs a unit, as in ${timeout}s`);
  checkDuration(timeout, at.in('timeout'));
  checkDuration(pendingTimeout, at.in('pendingTimeout'));
  if (parallelism !== undefined) at.in('parallelism').error('only steps and dag templates have parallelism');
}

/** `effective` is the template with its defaults. */
export function checkLeaf(template: Template, effective: Template, at: Place): void {
  const { container, containerSet, resource, http, suspend } = template;
  checkLimits(template, at);
  checkNotReserved(at.each('sidecars', template.sidecars));
  for (const [{ name }, place] of at.each('initContainers', template.initContainers)) {
    if (!name) place.error("'name' is required");
  }
  for (const body of ['container', 'script'] as const) {
    if (template[body] && !effective[body]?.image) at.in(body).error("'image' is required");
  }
  if (container) {
    const artifacts = at.in('inputs').each('artifacts', template.inputs?.artifacts);
    checkMounts(
      container.volumeMounts,
      at.in('container'),
      artifacts.map(([{ path }, place]) => [path, place.in('path')]),
    );
  }
  if (containerSet) checkContainerSet(containerSet, template, at.in('containerSet'));
  if (resource) checkResource(resource, template, at.in('resource'));
  if (template.data) checkData(template.data, template, at);
  if (template.plugin !== undefined) checkPlugin(template, at);
  if (http && template.podResources) at.in('podResources').error('an http template has no pod');
  checkExpressionAt(http?.successCondition, at.in('http', 'successCondition'));
  checkDuration(suspend?.duration, at.in('suspend', 'duration'));
}
