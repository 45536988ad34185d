// How many steps a manifest foretells, so that a run's total does not grow as its templates start.
import { hasTags } from '@/lib/language/tags';
import type { StepCount } from '@/lib/model/node';
import type { RunHead } from '@/lib/model/run';
import { type Call, callsOf, isLoop, type Template, writtenLoopSize } from '@/lib/model/template';
import { resolveTemplate } from '@/lib/model/templates';

const ONE: StepCount = { steps: 1, unsized: 0 };
const UNKNOWN: StepCount = { steps: 1, unsized: 1 };

/** `null` for a template that leads to a recursion, or that is being counted now. */
const counts = new WeakMap<Template, StepCount | null>();

function sum(parts: readonly StepCount[]): StepCount {
  return parts.reduce((a, b) => ({ steps: a.steps + b.steps, unsized: a.unsized + b.unsized }), {
    steps: 0,
    unsized: 0,
  });
}

export function times({ steps, unsized }: StepCount, factor: number): StepCount {
  return { steps: steps * factor, unsized: unsized * factor };
}

function countOfTarget(run: RunHead, scope: string, call: Call): StepCount | null {
  const isComputed = [call.template, call.templateRef?.name, call.templateRef?.template].some((name) =>
    hasTags(name ?? ''),
  );
  const found = isComputed ? undefined : resolveTemplate(run, scope, call);
  if (!found) return UNKNOWN;
  const { template } = found;
  if (!template.steps && !template.dag) return ONE;
  // Its target may leave tasks out.
  if (template.dag?.target) return UNKNOWN;
  if (!counts.has(template)) {
    counts.set(template, null);
    const calls = callsOf(template);
    if (calls.every((each) => countOfTarget(run, found.scope, each)))
      counts.set(template, countOfCalls(run, found.scope, calls));
  }
  return counts.get(template) ?? null;
}

/** Of a step or task that is no loop, or of one item of a loop. */
export function countOfItem(run: RunHead, scope: string, call: Call): StepCount {
  return countOfTarget(run, scope, call) ?? UNKNOWN;
}

export function countOfCall(run: RunHead, scope: string, call: Call): StepCount {
  const size = isLoop(call) ? writtenLoopSize(call) : 1;
  // An empty loop is one skipped step.
  return size === undefined ? UNKNOWN : size === 0 ? ONE : times(countOfItem(run, scope, call), size);
}

export function countOfCalls(run: RunHead, scope: string, calls: readonly Call[]): StepCount {
  return sum(calls.map((call) => countOfCall(run, scope, call)));
}

/** A node stores a count only if it says more than that each of its `calls` is one step. */
export function unlessPlain(count: StepCount, calls = 1): StepCount | undefined {
  return count.steps === calls && count.unsized === 0 ? undefined : count;
}
