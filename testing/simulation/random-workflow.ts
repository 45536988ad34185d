import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Call, Hooks, RetryStrategy, Synchronization, Template } from '@/lib/model/template';
import type { Random } from './random';

export const SEMAPHORES = 'semaphores';
/** Templates call only those of deeper levels, and each level has locks of its own, so no manifest can deadlock. */
export const LEVELS = 3;
const TEMPLATES_PER_LEVEL = 3;
const RESULTS = ['', '', '', '.Succeeded', '.Failed', '.Errored', '.Skipped', '.Omitted'];

interface GeneratorOptions {
  readonly random: Random;
  /** Leave out all whose outcome depends on what happens first: deadlines, daemons, failFast, caches, most hooks. */
  readonly timeless: boolean;
}

function timed<T>({ random, timeless }: GeneratorOptions, probability: number, make: () => T): T | undefined {
  return timeless ? undefined : random.maybe(probability, make);
}

function locks({ random }: GeneratorOptions, level: number | 'run'): Synchronization | undefined {
  return random.maybe(0.2, () => ({
    mutexes: random.maybe(0.6, () => [{ name: `mutex-${level}` }]),
    semaphores: random.maybe(0.6, () => [{ configMapKeyRef: { name: SEMAPHORES, key: `level-${level}` } }]),
  }));
}

function retries(options: GeneratorOptions): RetryStrategy {
  const { random } = options;
  return {
    limit: random.between(0, 2),
    retryPolicy: random.maybe(0.5, () => random.pick(['Always', 'OnFailure', 'OnError'])),
    expression: random.maybe(0.1, () => 'lastRetry.status == "Failed"'),
    backoff: random.maybe(0.5, () => ({
      duration: `${random.between(1, 3)}s`,
      factor: 2,
      maxDuration: timed(options, 0.3, () => '5s'),
    })),
  };
}

function leaf(options: GeneratorOptions, name: string): Template {
  const { random } = options;
  const shared = { name, inputs: { parameters: [{ name: 'text', default: 'none' }] } };
  if (random.bool(0.1)) return { ...shared, suspend: { duration: random.maybe(0.6, () => '2s') } };
  const step = { ...shared, container: { image: 'busybox', command: ['echo', '{{inputs.parameters.text}}'] } };
  if (timed(options, 0.2, () => true))
    return { ...step, daemon: true, retryStrategy: random.maybe(0.7, () => retries(options)) };
  return {
    ...step,
    retryStrategy: random.maybe(0.3, () => retries(options)),
    synchronization: locks(options, LEVELS),
    timeout: timed(options, 0.1, () => '2s'),
    activeDeadlineSeconds: timed(options, 0.1, () => 2),
    memoize: timed(options, 0.1, () => ({ key: name, maxAge: '10s', cache: { configMap: { name: 'cache' } } })),
  };
}

function templateBelow({ random }: GeneratorOptions, level: number): string {
  const deeper = random.bool(0.7) ? LEVELS : random.between(level + 1, LEVELS);
  return `t${deeper}-${random.between(1, TEMPLATES_PER_LEVEL)}`;
}

function hooks(options: GeneratorOptions, level: number, status: string): Hooks | undefined {
  const { random } = options;
  const exit = random.maybe(0.15, () => ({ exit: { template: templateBelow(options, level) } }));
  const expression = `${status} == "${random.pick(['Running', 'Failed'])}"`;
  const other = timed(options, 0.1, () => ({ watch: { expression, template: templateBelow(options, LEVELS - 1) } }));
  return (exit ?? other) ? { ...exit, ...other } : undefined;
}

/** `earlier` are the calls whose results it may read. */
function call(options: GeneratorOptions, level: number, root: string, name: string, earlier: readonly Call[]): Call {
  const { random } = options;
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
    template: templateBelow(options, level),
    arguments: { parameters: [{ name: 'text', value: loop ? '{{item}}' : (status ?? '{{workflow.name}}') }] },
    when: random.maybe(0.2, () => (status ? `${status} == Succeeded` : random.pick(['true', 'false']))),
    hooks: hooks(options, level, `${root}.${name}.status`),
    ...loop,
  };
}

function continueOn({ random }: GeneratorOptions): Call['continueOn'] {
  return random.maybe(0.3, () => ({ failed: true, error: random.bool(0.5) }));
}

function steps(options: GeneratorOptions, level: number): Template {
  const earlier: Call[] = [];
  const groups = options.random.list(1, 3, (group) => {
    const calls = options.random.list(1, 2, (i) => ({
      ...call(options, level, 'steps', `s${group}${i}`, earlier),
      continueOn: continueOn(options),
    }));
    earlier.push(...calls);
    return calls;
  });
  return { steps: groups };
}

function dag(options: GeneratorOptions, level: number): Template {
  const { random } = options;
  const usesDepends = random.bool(0.6);
  const tasks: Call[] = [];
  for (let i = random.between(1, 5); i > 0; i -= 1) {
    const before = tasks.filter(() => random.bool(0.4));
    const depends = before.map(({ name }) => name + random.pick(RESULTS)).join(random.pick([' && ', ' || ']));
    const links = usesDepends
      ? { depends: depends || undefined }
      : { dependencies: before.map(({ name }) => name), continueOn: continueOn(options) };
    tasks.push({ ...call(options, level, 'tasks', `k${i}`, before), ...links });
  }
  return {
    dag: {
      tasks: random.bool(0.5) ? tasks : tasks.toReversed(),
      target: random.maybe(0.1, () => random.pick(tasks).name),
    },
  };
}

function group(options: GeneratorOptions, level: number, name: string): Template {
  const { random } = options;
  return {
    name,
    inputs: { parameters: [{ name: 'text', default: 'none' }] },
    ...(random.bool(0.5) ? steps(options, level) : dag(options, level)),
    parallelism: random.maybe(0.3, () => random.between(1, 2)),
    failFast: timed(options, 0.15, () => true),
    retryStrategy: random.maybe(0.1, () => retries(options)),
    synchronization: locks(options, level),
  };
}

/** A valid workflow of nested steps and DAGs, with loops, retries, daemons, hooks, locks, suspends and deadlines. */
export function randomWorkflow(random: Random, timeless: boolean): WorkflowSpec {
  const options = { random, timeless };
  const templates = [group(options, 0, 'main')];
  for (let level = 1; level <= LEVELS; level += 1) {
    for (let i = 1; i <= TEMPLATES_PER_LEVEL; i += 1) {
      templates.push(level === LEVELS ? leaf(options, `t${level}-${i}`) : group(options, level, `t${level}-${i}`));
    }
  }
  return {
    entrypoint: 'main',
    templates,
    hooks: hooks(options, 0, 'workflow.status'),
    parallelism: random.maybe(0.3, () => random.between(1, 3)),
    priority: random.maybe(0.3, () => random.between(1, 3)),
    activeDeadlineSeconds: timed(options, 0.15, () => random.between(1, 10)),
    synchronization: locks(options, 'run'),
  };
}
