import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Call, Hooks, RetryStrategy, Synchronization, Template } from '@/lib/model/template';
import type { Random } from './random';

export const SEMAPHORES = 'semaphores';
/** Templates call only those of deeper levels, and each level has locks of its own, so no manifest can deadlock. */
export const LEVELS = 3;
const TEMPLATES_PER_LEVEL = 3;
const RESULTS = ['', '', '', '.Succeeded', '.Failed', '.Errored', '.Skipped', '.Omitted'];

interface Maker {
  readonly random: Random;
  /** Leave out all whose outcome depends on what happens first: deadlines, daemons, failFast, caches, most hooks. */
  readonly timeless: boolean;
}

function timed<T>({ random, timeless }: Maker, probability: number, make: () => T): T | undefined {
  return timeless ? undefined : random.maybe(probability, make);
}

function locks({ random }: Maker, level: number | 'run'): Synchronization | undefined {
  return random.maybe(0.2, () => ({
    mutexes: random.maybe(0.6, () => [{ name: `mutex-${level}` }]),
    semaphores: random.maybe(0.6, () => [{ configMapKeyRef: { name: SEMAPHORES, key: `level-${level}` } }]),
  }));
}

function retries(maker: Maker): RetryStrategy {
  const { random } = maker;
  return {
    limit: random.between(0, 2),
    retryPolicy: random.maybe(0.5, () => random.pick(['Always', 'OnFailure', 'OnError'])),
    expression: random.maybe(0.1, () => 'lastRetry.status == "Failed"'),
    backoff: random.maybe(0.5, () => ({
      duration: `${random.between(1, 3)}s`,
      factor: 2,
      maxDuration: timed(maker, 0.3, () => '5s'),
    })),
  };
}

function leaf(maker: Maker, name: string): Template {
  const { random } = maker;
  const shared = { name, inputs: { parameters: [{ name: 'text', default: 'none' }] } };
  if (random.bool(0.1)) return { ...shared, suspend: { duration: random.maybe(0.6, () => '2s') } };
  const step = { ...shared, container: { image: 'busybox', command: ['echo', '{{inputs.parameters.text}}'] } };
  if (timed(maker, 0.2, () => true))
    return { ...step, daemon: true, retryStrategy: random.maybe(0.7, () => retries(maker)) };
  return {
    ...step,
    retryStrategy: random.maybe(0.3, () => retries(maker)),
    synchronization: locks(maker, LEVELS),
    timeout: timed(maker, 0.1, () => '2s'),
    activeDeadlineSeconds: timed(maker, 0.1, () => 2),
    memoize: timed(maker, 0.1, () => ({ key: name, maxAge: '10s', cache: { configMap: { name: 'cache' } } })),
  };
}

function templateBelow({ random }: Maker, level: number): string {
  const deeper = random.bool(0.7) ? LEVELS : random.between(level + 1, LEVELS);
  return `t${deeper}-${random.between(1, TEMPLATES_PER_LEVEL)}`;
}

function hooks(maker: Maker, level: number, status: string): Hooks | undefined {
  const { random } = maker;
  const exit = random.maybe(0.15, () => ({ exit: { template: templateBelow(maker, level) } }));
  const expression = `${status} == "${random.pick(['Running', 'Failed'])}"`;
  const other = timed(maker, 0.1, () => ({ watch: { expression, template: templateBelow(maker, LEVELS - 1) } }));
  return (exit ?? other) ? { ...exit, ...other } : undefined;
}

/** `earlier` are the calls whose results it may read. */
function call(maker: Maker, level: number, root: string, name: string, earlier: readonly Call[]): Call {
  const { random } = maker;
  const source = earlier.length > 0 ? random.pick(earlier) : undefined;
  const status = source && `{{${root}.${source.name}.status}}`;
  const loop = random.maybe(0.25, () =>
    random.pick<Partial<Call>>([
      { withItems: ['a', 'b', 'c'] },
      { withSequence: { count: random.between(0, 3) } },
      { withParam: source ? `{{=${root}.${source.name}.outputs.result ?? '[]'}}` : '[1, 2]' },
    ]),
  );
  return {
    name,
    template: templateBelow(maker, level),
    arguments: { parameters: [{ name: 'text', value: loop ? '{{item}}' : (status ?? '{{workflow.name}}') }] },
    when: random.maybe(0.2, () => (status ? `${status} == Succeeded` : random.pick(['true', 'false']))),
    hooks: hooks(maker, level, `${root}.${name}.status`),
    ...loop,
  };
}

function continueOn({ random }: Maker): Call['continueOn'] {
  return random.maybe(0.3, () => ({ failed: true, error: random.bool(0.5) }));
}

function steps(maker: Maker, level: number): Template {
  const earlier: Call[] = [];
  const groups = maker.random.list(1, 3, (group) => {
    const calls = maker.random.list(1, 2, (i) => ({
      ...call(maker, level, 'steps', `s${group}${i}`, earlier),
      continueOn: continueOn(maker),
    }));
    earlier.push(...calls);
    return calls;
  });
  return { steps: groups };
}

function dag(maker: Maker, level: number): Template {
  const { random } = maker;
  const usesDepends = random.bool(0.6);
  const tasks: Call[] = [];
  for (let i = random.between(1, 5); i > 0; i -= 1) {
    const before = tasks.filter(() => random.bool(0.4));
    const depends = before.map(({ name }) => name + random.pick(RESULTS)).join(random.pick([' && ', ' || ']));
    const links = usesDepends
      ? { depends: depends || undefined }
      : { dependencies: before.map(({ name }) => name), continueOn: continueOn(maker) };
    tasks.push({ ...call(maker, level, 'tasks', `k${i}`, before), ...links });
  }
  return {
    dag: {
      tasks: random.bool(0.5) ? tasks : tasks.toReversed(),
      target: random.maybe(0.1, () => random.pick(tasks).name),
    },
  };
}

function group(maker: Maker, level: number, name: string): Template {
  const { random } = maker;
  return {
    name,
    inputs: { parameters: [{ name: 'text', default: 'none' }] },
    ...(random.bool(0.5) ? steps(maker, level) : dag(maker, level)),
    parallelism: random.maybe(0.3, () => random.between(1, 2)),
    failFast: timed(maker, 0.15, () => true),
    retryStrategy: random.maybe(0.1, () => retries(maker)),
    synchronization: locks(maker, level),
  };
}

/** A valid workflow of nested steps and DAGs, with loops, retries, daemons, hooks, locks, suspends and deadlines. */
export function randomWorkflow(random: Random, timeless: boolean): WorkflowSpec {
  const maker = { random, timeless };
  const templates = [group(maker, 0, 'main')];
  for (let level = 1; level <= LEVELS; level += 1) {
    for (let i = 1; i <= TEMPLATES_PER_LEVEL; i += 1) {
      templates.push(level === LEVELS ? leaf(maker, `t${level}-${i}`) : group(maker, level, `t${level}-${i}`));
    }
  }
  return {
    entrypoint: 'main',
    templates,
    hooks: hooks(maker, 0, 'workflow.status'),
    parallelism: random.maybe(0.3, () => random.between(1, 3)),
    priority: random.maybe(0.3, () => random.between(1, 3)),
    activeDeadlineSeconds: timed(maker, 0.15, () => random.between(1, 10)),
    synchronization: locks(maker, 'run'),
  };
}
