import type { Step } from '@/controller/ports/runner';
import { FRESH } from '@/lib/base/spread';
import { layered } from '@/lib/language/scope';
import { substituteDeep } from '@/lib/language/tags';
import { runsAnywhere } from '@/lib/model/labels';
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { RunNode } from '@/lib/model/node';
import { specOf } from '@/lib/model/run';
import type { Template } from '@/lib/model/template';
import { attemptOf } from '../attempt';
import { inExitHandler } from '../gate';
import type { Pass } from '../pass';
import { fillFor, scopeAround, templateScope } from '../scope';
import { fixedGlobals } from '../scope/globals';
import { UnfilledTags } from '../scope/unfilled';
import { templateFor } from '../templates';
import { lastMomentMs } from './deadlines';
import { isResultRead } from './result-readers';
import { strategyOf } from './retry-policy';

/** Only the engine reads these, and their tags use variables that a step does not have. */
const NOT_FOR_THE_RUNNER = {
  retryStrategy: undefined,
  memoize: undefined,
  synchronization: undefined,
  metrics: undefined,
};

export function mountedVolumeNames({
  container,
  script,
  containerSet,
  initContainers = [],
  sidecars = [],
}: Template): Set<string> {
  const mounters = [
    container,
    script,
    containerSet,
    ...(containerSet?.containers ?? []),
    ...initContainers,
    ...sidecars,
  ];
  return new Set(mounters.flatMap((each) => each?.volumeMounts ?? []).map(({ name }) => name));
}

function workflowSettings(pass: Pass, node: RunNode, template: Template, { onUnfilled }: UnfilledTags): WorkflowSpec {
  const {
    templates,
    templateDefaults,
    arguments: given,
    hooks,
    onExit,
    workflowMetadata,
    volumes,
    ...settings
  } = specOf(pass.run);
  const scope = templateScope(pass, node);
  const options = { ...FRESH, ...pass.timeAndRandom(node.name), onUnfilled };
  const mounted = mountedVolumeNames(template);
  return {
    ...FRESH,
    ...substituteDeep({ ...FRESH, ...settings, ...NOT_FOR_THE_RUNNER }, scope, options),
    // A volume may be named by an earlier step's output, and then concerns only the steps that mount it.
    volumes: volumes?.map((volume) =>
      substituteDeep(volume, layered(scope, scopeAround(pass, node)), {
        ...options,
        lenient: !mounted.has(volume.name),
      }),
    ),
  };
}

function hostsToAvoid(pass: Pass, node: RunNode): string[] {
  const retry = [...pass.nodes.ancestors(node)].find(({ type }) => type === 'Retry');
  if (!retry || !strategyOf(pass, retry).affinity?.nodeAntiAffinity) return [];
  const failed = [...pass.nodes.descendants(retry.id)].filter(({ phase }) => phase === 'Failed' || phase === 'Error');
  return [...new Set(failed.flatMap(({ step }) => step?.host ?? []))];
}

/** A step that does not say where it may run takes that from the steps or DAG template around it. */
function inheritedPlacement(pass: Pass, node: RunNode): Template {
  const boundary = pass.nodes.get(node.boundaryId);
  if (!boundary) return {};
  const { nodeSelector, affinity, tolerations } = templateFor(pass.run, boundary).template;
  return (nodeSelector ?? affinity ?? tolerations)
    ? fillFor(pass, boundary, { nodeSelector, affinity, tolerations })
    : {};
}

export function renderStep(pass: Pass, node: RunNode, unfilled: UnfilledTags = new UnfilledTags()): Step {
  const { run } = pass;
  const written = templateFor(run, node).template;
  const body = { ...FRESH, ...written, ...NOT_FOR_THE_RUNNER, inputs: undefined };
  const template = {
    ...FRESH,
    ...inheritedPlacement(pass, node),
    ...fillFor(pass, node, body, unfilled),
    inputs: node.inputs,
  };
  const attempt = attemptOf(run, node);
  return {
    attempt,
    nodeName: node.name,
    template,
    workflow: workflowSettings(pass, node, template, unfilled),
    workflowLabels: run.metadata.labels ?? {},
    runsAnywhere: runsAnywhere(run.metadata),
    variables: {
      ...FRESH,
      ...fixedGlobals(run),
      'pod.name': attempt.podName,
      retries: String(node.role === 'attempt' ? node.index : 0),
    },
    captureResult: isResultRead(run, node, written),
    inExitHandler: inExitHandler(pass, node),
    deadlineMs: lastMomentMs(pass, node),
    avoidHosts: hostsToAvoid(pass, node),
    mustExist: node.step?.seen === true,
  };
}
