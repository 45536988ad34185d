// What a workflow's own `metrics` measure. Pure: it reads a stored run.

import { TemplateLibrary } from '@/controller/engine/library';
import { templateScope } from '@/controller/engine/scope';
import { globalScope, type Reader } from '@/controller/engine/scope/globals';
import { argumentScope, lazyScope } from '@/controller/engine/scope/lazy';
import { readResult } from '@/controller/engine/scope/truncated-result';
import { explained, LanguageError, quoted } from '@/lib/language/errors';
import { layered, type Scope, scopeOf } from '@/lib/language/scope';
import { substitute } from '@/lib/language/tags';
import { evaluateWhen } from '@/lib/language/when';
import type { RunNode } from '@/lib/model/node';
import { wasPassedOver } from '@/lib/model/phases';
import { totalResourcesDuration } from '@/lib/model/resources-duration';
import { type Run, specOf } from '@/lib/model/run';
import type { Metric } from '@/lib/model/template';
import { templateOf } from '@/lib/model/templates';
import type { Sample } from './series';

const NAME = /^[a-zA-Z_]\w*$/;
/** These run no template of their own. A Retry's attempts are measured instead. */
const UNMEASURED: readonly RunNode['type'][] = ['Retry', 'StepGroup', 'TaskGroup', 'Container', 'Skipped'];

/** The metrics of a node's template, or without a node those of the workflow. */
export function metricsOf(run: Run, node?: RunNode): readonly Metric[] {
  if (!node) return specOf(run).metrics?.prometheus ?? [];
  if (UNMEASURED.includes(node.type) || wasPassedOver(node.phase)) return [];
  const metrics = templateOf(run, run.nodes, node)?.template.metrics ?? specOf(run).templateDefaults?.metrics;
  return metrics?.prometheus ?? [];
}

/** `undefined` if its `when` is false. Throws a LanguageError that names the metric. */
export function sampleOf(metric: Metric, run: Run, node: RunNode | undefined, nowMs: number): Sample | undefined {
  const scope = metricScope(run, node, nowMs);
  const fill = (text: string | undefined): string => substitute(String(text ?? ''), scope, { nowMs });
  return explained(
    () => `metric ${quoted(String(metric.name))}`,
    () => {
      if (!evaluateWhen(fill(metric.when))) return undefined;
      const { gauge, counter, histogram } = metric;
      const value = numberOf(fill((gauge ?? counter ?? histogram)?.value));
      if (counter && value < 0) throw new LanguageError('a counter cannot go down');
      const labels = new Map((metric.labels ?? []).map(({ key, value }) => [checkedName(fill(key)), fill(value)]));
      if (histogram && labels.has('le')) throw new LanguageError("a histogram cannot have a label named 'le'");
      // With `__name__`, Prometheus would refuse the whole page.
      if ([...labels.keys()].some((key) => key.startsWith('__')))
        throw new LanguageError('labels that begin with "__" are Prometheus\' own');
      const operation = gauge?.realtime ? 'Set' : gauge?.operation;
      return {
        name: checkedName(fill(metric.name)),
        help: fill(metric.help),
        type: gauge ? 'gauge' : counter ? 'counter' : 'histogram',
        labels: [...labels],
        value: operation === 'Sub' ? -value : value,
        adds: !gauge || operation === 'Add' || operation === 'Sub',
        buckets: [...new Set(histogram?.buckets?.map((bound) => numberOf(String(bound))))].sort((a, b) => a - b),
      };
    },
  );
}

function checkedName(name: string): string {
  if (NAME.test(name)) return name;
  throw new LanguageError(`${quoted(name)} is not a name that Prometheus takes: use letters, digits and "_"`);
}

function numberOf(text: string): number {
  if (text.trim() !== '' && Number.isFinite(Number(text))) return Number(text);
  throw new LanguageError(`${quoted(text)} is not a number`);
}

function metricScope(run: Run, node: RunNode | undefined, nowMs: number): Scope {
  const library = new TemplateLibrary(run.metadata.namespace, new Map());
  const reader: Reader = { run, nowMs, library, timeAndRandom: () => ({ nowMs, random: Math.random }) };
  const { phase, startedMs = nowMs, finishedMs = nowMs } = node ?? run.status;
  const measured = node ?? run.nodes.get(run.metadata.name);
  const own = scopeOf({
    ...resourceSeconds(run, measured),
    status: phase,
    duration: ((finishedMs - startedMs) / 1000).toFixed(6),
    exitCode: measured?.outputs?.exitCode,
  });
  const result = lazyScope({ 'outputs.result': () => readResult('outputs.result', measured?.outputs) });
  const around = node ? templateScope(reader, node) : globalScope(reader);
  return layered(own, result, argumentScope('outputs', measured?.outputs), around, scopeOf({ retries: '0' }));
}

function resourceSeconds(run: Run, node: RunNode | undefined): Record<string, string> {
  const seconds = {
    cpu: 0,
    memory: 0,
    ...totalResourcesDuration(node ? [node, ...run.nodes.descendants(node.id)] : []),
  };
  return Object.fromEntries(Object.entries(seconds).map(([name, used]) => [`resourcesDuration.${name}`, String(used)]));
}
