// Settings that a workflow and a template can both have.
import type { WorkflowSpec } from '../../model/manifest';
import type { PodSettings } from '../../model/pod';
import type { Metrics, RetryStrategy } from '../../model/template';
import { parseDurationMs } from '../duration';
import { quoted } from '../errors';
import { hasTags } from '../tags';
import type { ValidationContext } from './context';
import { checkName, METRIC_NAME, withoutTags } from './names';
import type { Place } from './place';
import { checkExpressionAt } from './variables';

/** Argo reads a duration only when it needs it, so a bad one is a warning. */
export function checkDuration(value: string | number | undefined, at: Place): void {
  if (value && !hasTags(String(value))) at.attempt('warning', () => parseDurationMs(value));
}

export function checkCount(value: string | number | undefined, at: Place): void {
  if (typeof value === 'string' && !hasTags(value) && !/^[+-]?\d+$/.test(value)) {
    at.warn(`${quoted(value)} is not a whole number`);
  }
}

function checkRetry({ limit, expression, backoff }: RetryStrategy, at: Place): void {
  checkCount(limit, at.in('limit'));
  checkCount(backoff?.factor, at.in('backoff', 'factor'));
  checkExpressionAt(expression, at.in('expression'));
  for (const field of ['duration', 'maxDuration', 'cap'] as const)
    checkDuration(backoff?.[field], at.in('backoff', field));
}

function checkMetrics({ prometheus }: Metrics, at: Place): void {
  for (const [{ name, help, labels, gauge, counter, histogram }, place] of at.each('prometheus', prometheus)) {
    if (!hasTags(name)) checkName(name, METRIC_NAME, place.in('name'));
    if (!help) place.error(`metric ${quoted(name)} needs a 'help' text`);
    for (const [{ key }, label] of place.each('labels', labels))
      checkName(key, METRIC_NAME, label.in('key'), withoutTags(key));
    const measure = gauge ?? counter ?? histogram;
    if (!measure) place.warn(`metric ${quoted(name)} needs a gauge, a counter or a histogram`);
    else if (measure.value === '') place.error(`metric ${quoted(name)} needs a value`);
    if (gauge?.realtime && gauge.value.includes('resourcesDuration.')) {
      place.in('gauge', 'value').error('resourcesDuration cannot be measured in real time');
    }
  }
}

function checkPod({ podResources, nodeSelector }: PodSettings, at: Place, mode: ValidationContext['mode']): void {
  if (podResources && 'claims' in podResources) at.in('podResources', 'claims').error('a whole pod cannot have claims');
  for (const side of ['limits', 'requests'] as const) {
    for (const name of Object.keys(podResources?.[side] ?? {}).filter(
      (each) => !/^(?:cpu$|memory$|hugepages-)/.test(each),
    )) {
      at.in('podResources', side, name).error('a whole pod can only be given cpu, memory and hugepages-*');
    }
  }
  if (mode !== 'attach' && nodeSelector?.['kubernetes.io/os'] === 'windows') {
    at.in('nodeSelector').error('Headway does not support Windows pods');
  }
}

type SharedSettings = PodSettings & Pick<WorkflowSpec, 'retryStrategy' | 'metrics' | 'synchronization'>;

export function checkSettings(settings: SharedSettings, at: Place, mode: ValidationContext['mode']): void {
  checkPod(settings, at, mode);
  if (settings.retryStrategy) checkRetry(settings.retryStrategy, at.in('retryStrategy'));
  if (settings.metrics) checkMetrics(settings.metrics, at.in('metrics'));
  for (const [semaphore, place] of at.in('synchronization').each('semaphores', settings.synchronization?.semaphores)) {
    if (!semaphore.configMapKeyRef && !semaphore.database) place.error("'configMapKeyRef' or 'database' is required");
    if (semaphore.configMapKeyRef && semaphore.database) place.error("give 'configMapKeyRef' or 'database', not both");
  }
}
