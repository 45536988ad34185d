// A hook whose expression reads the clock can come true with no event, so such a run is looked at on a timer.
import type { WorkflowSpec } from '@/lib/model/manifest';
import { hasEnded } from '@/lib/model/phases';
import { specOf } from '@/lib/model/run';
import { type Call, callsOf, type Template } from '@/lib/model/template';
import { callOf } from '@/lib/model/templates';
import type { Pass } from './pass';

const READS_CLOCK = /\bworkflow\W{1,3}duration\b|\b(?:now|ago)\s*\(/;
/** Short limits are met to the second; a run of days is not woken that often. */
const FIRST_MINUTE_MS = 60_000;
const EARLY_INTERVAL_MS = 1000;
const LATE_INTERVAL_MS = 10_000;

function readsClock({ hooks = {} }: Pick<Call, 'hooks'>): boolean {
  return Object.entries(hooks).some(([name, hook]) => name !== 'exit' && READS_CLOCK.test(hook?.expression ?? ''));
}

function templateReadsClock(template: Template): boolean {
  return callsOf(template).some((call) => readsClock(call) || (call.inline && templateReadsClock(call.inline)));
}

const answers = new WeakMap<object, boolean>();

function anyReadsClock(templates: WorkflowSpec['templates'] | Readonly<Record<string, Template>>): boolean {
  if (!templates) return false;
  const answer = answers.get(templates) ?? Object.values(templates).some(templateReadsClock);
  answers.set(templates, answer);
  return answer;
}

function stepsReadClock({ run }: Pass): boolean {
  return run.nodes.size > 0 && (anyReadsClock(specOf(run).templates) || anyReadsClock(run.frozen.templates));
}

/** The workflow's own hooks are evaluated in every pass; those of a step only when its group is woken. */
export function wakeClockHooks(pass: Pass): void {
  if (!stepsReadClock(pass)) return;
  for (const node of pass.nodes.pick(pass.nodes.group('open'))) {
    const call = node.role === 'child' ? callOf(pass.run, pass.nodes, node) : undefined;
    if (call && readsClock(call)) pass.wake(node.parentId, [node.id]);
  }
}

/** It is not stored as a wait, since each tick would then be a write. */
export function nextClockCheckMs(pass: Pass): number | undefined {
  const { phase, halt, startedMs = pass.nowMs } = pass.status;
  if (hasEnded(phase) || halt || pass.nodes.size === 0) return undefined;
  if (!readsClock(specOf(pass.run)) && !stepsReadClock(pass)) return undefined;
  const intervalMs = pass.nowMs - startedMs < FIRST_MINUTE_MS ? EARLY_INTERVAL_MS : LATE_INTERVAL_MS;
  return (Math.floor(pass.nowMs / intervalMs) + 1) * intervalMs;
}
