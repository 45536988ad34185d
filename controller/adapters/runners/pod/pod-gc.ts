// Which pods `podGC` deletes, and when.
import { parseDurationMs } from '@/lib/language/duration';
import { HeadwayError } from '@/lib/model/errors';
import type { StringMap } from '@/lib/model/objects';
import type { RunPhase } from '@/lib/model/phases';
import type { WorkflowPodSettings } from '@/lib/model/pod';
import { matchesSelector, type Requirement, type Selector } from '@/lib/model/selectors';
import type { PodConfig } from './layout';

type PodGC = WorkflowPodSettings['podGC'];

interface LabelSelector {
  matchLabels?: StringMap;
  matchExpressions?: readonly { key: string; operator: string; values?: readonly string[] }[];
}

const DEFAULT_DELAY = '5s';

/** Written on the pod, so that it can be released without its workflow, as after a restart. */
export function collectionNote(podGC: PodGC, labels: StringMap, config: PodConfig): string | undefined {
  if (!podGC?.strategy || !matchesSelector(labels, selectorOf(podGC.labelSelector))) return undefined;
  return `${podGC.strategy}/${delayMsOf(podGC, config)}`;
}

/** The delay after which a pod with this note goes, now that it or its workflow has ended; none if it stays. */
export function collectionDelayMs(
  note: string | undefined,
  ended: 'Pod' | 'Workflow',
  phase: RunPhase,
): number | undefined {
  const [strategy, delayMs] = note?.split('/') ?? [];
  const applies = strategy === `On${ended}Completion` || (strategy === `On${ended}Success` && phase === 'Succeeded');
  return applies ? Number(delayMs) : undefined;
}

function delayMsOf(podGC: PodGC, config: PodConfig): number {
  const configured = parseDurationMs(config.podGCDeleteDelayDuration ?? DEFAULT_DELAY);
  const own = podGC?.deleteDelayDuration ? parseDurationMs(podGC.deleteDelayDuration) : -1;
  return Math.ceil(own >= 0 ? own : Math.max(configured, 0));
}

function selectorOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): Selector {
  const equalities = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return [...equalities, ...matchExpressions].map(({ key, operator, values = [] }): Requirement => {
    if (operator === 'In' || operator === 'NotIn') return { key, operator: operator === 'In' ? 'in' : 'notin', values };
    if (operator === 'Exists' || operator === 'DoesNotExist') {
      return { key, operator: operator === 'Exists' ? 'exists' : 'absent' };
    }
    throw new HeadwayError('Invalid', `podGC.labelSelector has the unknown operator "${operator}"`);
  });
}
