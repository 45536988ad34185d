import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Container } from '@/lib/model/pod';
import type { Call } from '@/lib/model/template';

export const TRUE: Container = { image: 'busybox', command: ['true'] };

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}

export function oneStep(container = TRUE): WorkflowSpec {
  return { entrypoint: 'work', templates: [{ name: 'work', container }] };
}

export function chainOf(length: number, container = TRUE): WorkflowSpec {
  return inOrder(
    times(length, (index) => ({ name: `s${index}` })),
    container,
  );
}

export function loopOf(count: number, container = TRUE): WorkflowSpec {
  return inOrder([{ name: 'item', withSequence: { count: String(count) } }], container);
}

function inOrder(calls: readonly Call[], container: Container): WorkflowSpec {
  const steps = calls.map((call) => [{ ...call, template: 'work' }]);
  return {
    entrypoint: 'main',
    templates: [
      { name: 'main', steps },
      { name: 'work', container },
    ],
  };
}
