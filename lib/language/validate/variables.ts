// Which variables a place in a manifest can read, and the check of its tags against them.
import { isRecord } from '../../model/json';
import type { WorkflowSpec } from '../../model/manifest';
import type { ObjectMeta } from '../../model/objects';
import { type Arguments, type Call, isLoop, runsInPod, type Template, templateType } from '../../model/template';
import { checkExpression } from '../expr';
import { didYouMean } from '../suggest';
import { hasTags, isArgoVariable, tagsOf } from '../tags';
import type { Place } from './place';

export interface Variables {
  /** `at` is where it is read, for a verdict that can only be given later. */
  has(name: string, at: Place): boolean;
  /** Those that `name` may be a slip for. */
  near(name: string): readonly string[];
  /** Why a name that is spelt well is out of reach. */
  whyNot?(name: string): string | undefined;
}

/** A name that ends in `*` stands for all that start so. */
function listed(names: readonly string[]): Variables {
  const exact = new Set(names.filter((name) => !name.endsWith('*')));
  const prefixes = [...new Set(names.filter((name) => name.endsWith('*')).map((name) => name.slice(0, -1)))];
  return {
    has: (name) => exact.has(name) || prefixes.some((prefix) => name.startsWith(prefix)),
    near: () => [...exact, ...prefixes.filter((prefix) => /\w$/.test(prefix))],
  };
}

export function together(...layers: readonly Variables[]): Variables {
  return {
    has: (name, at) => layers.some((layer) => layer.has(name, at)),
    near: (name) => layers.flatMap((layer) => layer.near(name)),
    whyNot: (name) => layers.map((layer) => layer.whyNot?.(name)).find(Boolean),
  };
}

function under(prefix: string, names: readonly (string | undefined)[]): string[] {
  return names.flatMap((name) => (name ? [`${prefix}.${hasTags(name) ? '*' : name}`] : []));
}

function valueNames(prefix: string, values: Arguments | undefined, field: 'name' | 'globalName' = 'name'): string[] {
  return (['parameters', 'artifacts'] as const).flatMap((list) =>
    under(`${prefix}.${list}`, values?.[list]?.map((each) => each[field]) ?? []),
  );
}

export interface Globals {
  spec: WorkflowSpec;
  metadata: readonly (ObjectMeta | undefined)[];
  templates: readonly Template[];
  /** A WorkflowTemplate may read what only the workflows that use it have. */
  isTemplate: boolean;
}

export function globalVariables({ spec, metadata, templates, isTemplate }: Globals): Variables {
  const keysOf = (field: 'labels' | 'annotations'): string[] => [
    'json',
    'workflows.argoproj.io/*',
    ...[...metadata, spec.workflowMetadata].flatMap((each) => Object.keys(each?.[field] ?? {})),
  ];
  const names = [
    ...'name namespace uid mainEntrypoint serviceAccountName status labels annotations'.split(' '),
    ...'parameters parameters.json creationTimestamp* scheduledTime duration'.split(' '),
    ...(spec.priority === undefined ? [] : ['priority']),
    ...(spec.onExit || spec.hooks ? ['failures'] : []),
    ...(isTemplate ? 'parameters.* outputs.* labels.* annotations.* priority failures'.split(' ') : []),
    ...under('parameters', spec.arguments?.parameters?.map(({ name }) => name) ?? []),
    ...under('labels', [...keysOf('labels'), ...Object.keys(spec.workflowMetadata?.labelsFrom ?? {})]),
    ...under('annotations', keysOf('annotations')),
    ...templates.flatMap((template) => valueNames('outputs', template.outputs, 'globalName')),
  ];
  return {
    ...listed([...under('workflow', names), 'steps.name', 'tasks.name', 'outputs.*']),
    whyNot: (name) =>
      name === 'workflow.failures' ? 'only a workflow with an exit handler or a hook has it' : undefined,
  };
}

export function templateVariables(template: Template): Variables {
  const type = templateType(template);
  const paths = template.inputs?.artifacts?.map(({ name, path }) => path && `${name}.path`) ?? [];
  const names = ['inputs.parameters', ...valueNames('inputs', template.inputs), ...under('inputs.artifacts', paths)];
  return {
    ...listed(runsInPod(template) ? [...names, 'pod.name'] : names),
    whyNot(name) {
      if (name === 'pod.name') return `a ${type} template has no pod`;
      return /^inputs\.(?:parameters|artifacts)\./.test(name) ? "the template's inputs do not declare it" : undefined;
    },
  };
}

const NO_ITEM: Variables = {
  ...listed([]),
  whyNot: (name) => (name.startsWith('item.') ? 'this has no withItems or withParam' : undefined),
};

export function itemVariables(call: Call): Variables {
  if (!isLoop(call)) return NO_ITEM;
  const keys = (call.withItems ?? []).flatMap((item) => {
    if (Array.isArray(item)) return item.map((_, index) => `[${index}]`);
    if (isRecord(item)) return Object.keys(item);
    return typeof item === 'string' && hasTags(item) ? ['*'] : [];
  });
  return {
    ...listed(call.withParam ? ['item.*'] : under('item', [...new Set(keys)])),
    whyNot: (name) => (name.startsWith('item.') ? 'no item has this field' : undefined),
  };
}

/** What follows `steps.NAME.` or `tasks.NAME.`. Without a template, which is chosen as the workflow runs, anything may. */
export function producerVariables(template: Template | undefined, loops: boolean): Variables {
  if (!template) return listed(['*']);
  const { resource, suspend, steps, dag, containerSet, daemon, outputs } = template;
  const hasMain = !containerSet || loops || containerSet.containers.some(({ name }) => name === 'main');
  return listed([
    ...'id status startedAt finishedAt hostNodeName'.split(' '),
    ...(daemon ? ['ip'] : []),
    ...(hasMain && !(resource ?? suspend ?? steps ?? dag) ? ['outputs.result', 'exitCode'] : []),
    ...(loops ? ['outputs.parameters'] : []),
    ...valueNames('outputs', outputs),
  ]);
}

function unknown(name: string, variables: Variables, at: Place): string {
  const candidates = variables.near(name);
  at.spend('candidate', candidates.length);
  const reason = variables.whyNot?.(name);
  return `${reason ? `: ${reason}` : ''}${didYouMean(name, candidates)}`;
}

/** In an expression, a shorter name may be a whole map. */
const WHOLE_NAME = /^(?:inputs|workflow|(?:steps|tasks)\.[^.]+\.outputs)\.(?:parameters\.[^.]+|result)$/;

/** Argo does not look into expressions until it evaluates them, and it may never, so their faults are warnings. */
export function checkExpressionAt(
  source: string | undefined,
  at: Place,
  variables?: Variables,
  excerpt?: string,
): void {
  if (!source || (!excerpt && hasTags(source))) return;
  at.spendOnSource(source);
  const names = at.attempt('warning', () => checkExpression(source), excerpt) ?? [];
  if (!variables || /\?[?.]/.test(source)) return;
  for (const name of names.filter((each) => WHOLE_NAME.test(each) && !variables.has(each, at))) {
    at.report(
      'warning',
      () => `the expression reads ${name}, which is unknown${unknown(name, variables, at)}`,
      excerpt,
    );
  }
}

const UNCLOSED_TAG = /\{\{ ?(?:item|steps|tasks|inputs|pod|workflow)\.[\w.-]{1,200} ?\}(?!\})/;

/** Checks every tag in a piece of a manifest. */
export function checkTags(value: unknown, at: Place, variables: Variables): void {
  if (typeof value === 'object' && value !== null) {
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
      const each: unknown = Reflect.get(value, key);
      checkTags(key, at, variables);
      if (typeof each === 'string' ? hasTags(each) : typeof each === 'object') checkTags(each, at.in(key), variables);
    }
  }
  if (typeof value !== 'string' || !hasTags(value)) return;
  for (let open = value.indexOf('{{'); open >= 0; open = value.indexOf('{{', open + 2)) at.spend('tag');
  const unclosed = UNCLOSED_TAG.exec(value)?.[0];
  if (unclosed) at.report('warning', `${unclosed} lacks a closing brace, so it stays as it is`, unclosed);
  for (const tag of tagsOf(value)) {
    if (tag.kind === 'expression') checkExpressionAt(tag.expression, at, variables, tag.source);
    if (tag.kind === 'variable' && isArgoVariable(tag.name) && !variables.has(tag.name, at)) {
      at.report(
        'error',
        () => `failed to resolve {{${tag.name.slice(0, 200)}}}${unknown(tag.name, variables, at)}`,
        tag.source,
      );
    }
  }
}
