// Manifests just under and just over each limit of docs/limits.md.
import { LIMITS } from '@/lib/language/limits';
import { ExactNumber } from '@/lib/model/json';
import { ARGO_API_VERSION } from '@/lib/model/kinds';

export type Door = 'submit' | 'lint' | 'apply' | 'editor' | 'apply twice' | 'apply as files';

export interface Trial {
  readonly name: string;
  /** Manifests are sent as YAML or JSON, as each route takes them. */
  readonly make: () => object | string;
  readonly doors: readonly Door[];
  /** What the refusal, or the run's failure, must say. Without it, the manifest must be accepted. */
  readonly refusal?: RegExp;
}

const ALL: readonly Door[] = ['lint', 'editor', 'submit', 'apply'];
const FILES: readonly Door[] = ['editor', 'apply'];
const RUN: readonly Door[] = ['submit'];
const PAUSE = { name: 'pause', suspend: { duration: '0' } };
const TASKS = 10_000;

function times<T>(length: number, make: (index: number) => T): T[] {
  return Array.from({ length: Math.floor(length) }, (_, index) => make(index));
}

function workflow(main: object, templates: readonly object[] = [], spec: object = {}): object {
  return {
    apiVersion: ARGO_API_VERSION,
    kind: 'Workflow',
    metadata: { generateName: 'edge-' },
    spec: { entrypoint: 'main', templates: [{ name: 'main', ...main }, PAUSE, ...templates], ...spec },
  };
}

function oneStep(step: object, spec?: object): object {
  return workflow({ steps: [[{ name: 'only', template: 'pause', ...step }]] }, [], spec);
}

/** Checked and stored whole, but nothing of it runs. */
function unused(...templates: readonly object[]): object {
  return workflow({ suspend: PAUSE.suspend }, templates);
}

function withItems(items: readonly unknown[]): object {
  return unused({ name: 'loop', steps: [[{ name: 'each', template: 'pause', withItems: items }]] });
}

function script(source: string): object {
  return unused({ name: 'script', inputs: { parameters: [{ name: 'a' }] }, script: { image: 'busybox', source } });
}

/** Each task waits for the one before it, and reads from one far behind. The first holds the rest. */
function chain(length: number, producer = 't'): object {
  const tasks = times(length, (n) => ({
    name: `t${n}`,
    template: n > 0 ? 'pause' : 'hold',
    ...(n > 0 && { depends: `t${n - 1}`, when: `{{tasks.${producer}${n >> 1}.status}} == go` }),
  }));
  return workflow({ dag: { tasks } }, [{ name: 'hold', suspend: {} }]);
}

function expression(source: string, loop: object = {}): object {
  return oneStep({ when: `{{=let value = ${source}; false}}`, ...loop });
}

function nested(levels: number): unknown {
  return levels === 0 ? 1 : [nested(levels - 1)];
}

function template(name: string, rest: object): object {
  return { ...rest, kind: 'WorkflowTemplate', metadata: { name } };
}

function documents(count: number, make: (index: number) => object): string {
  return times(count, (n) => `---\n${JSON.stringify(make(n))}\n`).join('');
}

function configMap(name: string, data: object): object {
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data };
}

function cron(name: string, schedules: readonly string[]): object {
  const spec = { schedules, timezone: 'Europe/Lisbon', workflowSpec: Reflect.get(unused(), 'spec') };
  return { apiVersion: ARGO_API_VERSION, kind: 'CronWorkflow', metadata: { name }, spec };
}

function resource(manifest: string, valueFrom: object = { jqFilter: '.kind' }): object {
  return workflow({ resource: { action: 'apply', manifest }, outputs: { parameters: [{ name: 'out', valueFrom }] } });
}

function patched(podSpecPatch: string): object {
  return workflow({ podSpecPatch, container: { image: 'busybox', command: ['true'] } });
}

function under(name: string, doors: readonly Door[], make: Trial['make']): Trial {
  return { name, doors, make };
}

function over(name: string, doors: readonly Door[], refusal: RegExp, make: Trial['make']): Trial {
  return { name, doors, make, refusal };
}

/** A trial on each side of a limit. */
function edge(
  name: string,
  doors: readonly Door[],
  [below, above]: readonly [number, number],
  refusal: RegExp,
  make: (size: number) => object | string,
): Trial[] {
  return [
    under(`${below} ${name}`, doors, () => make(below)),
    over(`${above} ${name}`, doors, refusal, () => make(above)),
  ];
}

function around(limit: number, margin: number): [number, number] {
  return [limit - margin, limit + margin];
}

const SMALL = `${JSON.stringify(unused())}\n`;
const LINE = 'echo "one line of a long script"\n';
const DOUBLINGS = ['a0: &a0 x', ...times(60, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)].join('\n');
const WORK = /limit of \d+ steps/;
const { objectValues, objectLength, fileValues, fileLength, expressionTokens } = LIMITS;

const MANIFESTS: readonly Trial[] = [
  under('30 schedules that never fire', FILES, () => documents(30, (n) => cron(`never-${n}`, ['0 0 30 2 *']))),
  ...edge('rare schedules', FILES, [LIMITS.schedules, LIMITS.schedules + 1], /100 schedules/, (size) =>
    cron(
      'rare',
      times(size, (n) => `${n % 60} ${n % 24} 29 2 *`),
    ),
  ),
  ...edge('characters in a file', [...FILES, 'apply as files'], around(fileLength, 100_000), /16 MB|16000000/, (size) =>
    documents(5, (n) => configMap(`long-${n}`, { text: 'x'.repeat(size / 5) })),
  ),
  ...edge('values in a file', FILES, around(fileValues, 1000), /500000 values/, (size) =>
    documents(10, (n) => template(`many-${n}`, withItems(times(size / 10, Number)))),
  ),
  over('2,000,001 scalars', FILES, /500000 values/, () => `[${'1,'.repeat(2_000_000)}1]`),
  over('aliases that double', FILES, /aliases expanded/, () => DOUBLINGS),
  ...edge('lines', FILES, around(LIMITS.lines, 10), /2000000 lines/, (size) => SMALL + '\n'.repeat(size)),
  ...edge('documents', [...FILES, 'apply as files'], [1000, 1001], /1000 documents/, (size) =>
    documents(size, (n) => template(`each-${n}`, unused())),
  ),
  ...edge(
    'empty documents',
    FILES,
    around(LIMITS.documents, 2),
    /10000 documents/,
    (size) => SMALL + '---\n'.repeat(size),
  ),
  ...edge('levels', ALL, [85, 101], /100 levels/, (size) => withItems([nested(size)])),
  ...edge('scalars in an object', ALL, around(objectValues, 100), /100000 values/, (size) =>
    withItems(times(size, Number)),
  ),
  ...edge('maps and keys in an object', ALL, around(objectValues, 100), /100000 values/, (size) =>
    withItems(times(size / 2, (n) => ({ [`k${n}`]: n }))),
  ),
  over('2,000,001 values in a request', ['lint', 'submit'], /150000 values/, () =>
    withItems(times(2_000_000, () => 1)),
  ),
  ...edge('characters in an object', ALL, around(objectLength, 1000), /4000000 characters/, (size) =>
    script(LINE.repeat(size / LINE.length)),
  ),
  over('12,000,000 characters in an object', ALL, /4000000 characters/, () => script(LINE.repeat(12e6 / LINE.length))),
  under('a long number beside a long text', ALL, () =>
    withItems([
      { id: new ExactNumber('12345678901234567891'), text: LINE.repeat((objectLength - 1000) / LINE.length) },
    ]),
  ),
  under('a change to the largest template', ['apply twice'], () =>
    template('changed', withItems(times(objectValues / 2 - 100, (n) => ({ n })))),
  ),
  ...edge('tasks', ALL, [TASKS, 1.6 * TASKS], WORK, chain),
  over('10000 tasks with a fault each', ALL, /failed to resolve/, () => chain(TASKS, 'x')),
  ...edge('templates', ALL, [5000, 12_000], WORK, (size) =>
    unused(...times(size, (n) => ({ name: `t${n}`, container: { image: 'busybox', command: ['true'] } }))),
  ),
  under('5000 inputs, half of them given', RUN, () => {
    const parameters = times(5000, (n) => ({ name: `p${n}`, value: '{{workflow.name}}' }));
    const given = { template: 'wide', arguments: { parameters: parameters.slice(2500) } };
    return workflow({ steps: [[{ name: 'only', ...given }]] }, [{ ...PAUSE, name: 'wide', inputs: { parameters } }]);
  }),
  under('5000 arguments, read by 100 steps', RUN, () =>
    oneStep(
      { when: '{{workflow.parameters.p1}} == b', withSequence: { count: 100 } },
      { arguments: { parameters: times(5000, (n) => ({ name: `p${n}`, value: 'a' })) } },
    ),
  ),
  under('5000 groups of steps', ALL, () =>
    workflow({ steps: times(5000, (n) => [{ name: `s${n}`, template: 'pause', when: 'false' }]) }),
  ),
  under('300 tasks that each depend on all before', ALL, () => {
    const names = times(300, (n) => `t${n}`);
    const tasks = names.map((name, n) => ({ name, template: 'pause', dependencies: names.slice(0, n) }));
    return workflow({ dag: { tasks } });
  }),
  ...edge('tags', ALL, [60_000, 150_000], WORK, (size) => script('{{inputs.parameters.a}}'.repeat(size))),
  ...edge('expression tags', ALL, [10_000, 40_000], WORK, (size) =>
    script(times(size, (n) => `{{=asInt(inputs.parameters.a) + ${n}}}`).join('')),
  ),
];

const EXPRESSIONS: readonly Trial[] = [
  ...edge('numbers, each compared with every other', RUN, [550, 5000], WORK, (size) =>
    expression(`(let r = 1..${size}; count(r, any(r, # < 0)))`),
  ),
  under('mapping and filtering 30,000 objects', RUN, () =>
    expression('1..30000 | map(({id: #, name: "item-" + string(#)})) | filter(.id % 2 == 0)'),
  ),
  under('a loop of 30, each with a whole budget', RUN, () =>
    expression('(let r = 1..550; count(r, any(r, # < 0)))', { withSequence: { count: 30 } }),
  ),
  ...edge('elements', RUN, around(LIMITS.valueSize, 2), /1000000 elements/, (size) => expression(`1..${size}`)),
  ...edge('characters in a value', RUN, around(16e6, 100), /16 MB/, (size) => expression(`repeat("a", ${size})`)),
  ...edge('characters in a text', RUN, around(LIMITS.textLength, 1000), /16000000 characters/, (size) =>
    oneStep(
      { when: `'${'{{workflow.parameters.a}}'.repeat(8)}' == b` },
      { arguments: { parameters: [{ name: 'a', value: 'a'.repeat(size / 8) }] } },
    ),
  ),
  ...edge('characters of source', RUN, around(LIMITS.expressionLength, 100), /1000000 characters/, (size) =>
    expression(`"${'a'.repeat(size)}"`),
  ),
  ...edge('tokens', RUN, around(expressionTokens, 20), /50000 names/, (size) =>
    expression(`[${'1,'.repeat(size / 2)}]`),
  ),
  ...edge('tokens of when', RUN, around(expressionTokens, 20), /50000 names/, (size) =>
    oneStep({ when: `a in (${'b,'.repeat(size / 2)}c)` }),
  ),
  ...edge('tokens of depends', ALL, around(expressionTokens, 20), /50000 names/, (size) => {
    const depends = `${'a && '.repeat(size / 2)}a`;
    return workflow({
      dag: {
        tasks: [
          { name: 'a', template: 'pause' },
          { name: 'b', template: 'pause', depends },
        ],
      },
    });
  }),
  ...edge('brackets', RUN, [250, 251], /500 levels/, (size) =>
    oneStep({ when: `${'('.repeat(size)}{{=${'('.repeat(size)}false${')'.repeat(size)}}}${')'.repeat(size)}` }),
  ),
  ...edge('operators in a row', RUN, [499, 501], /500 levels/, (size) => expression(`1${'+1'.repeat(size)}`)),
  ...edge('characters for all matches of a*b|a', RUN, [500, 10_000], WORK, (size) =>
    expression(`sprig.regexFindAll("a*b|a", repeat("a", ${size}), -1)`),
  ),
  ...edge('characters of a pattern', RUN, [4096, 4097], /4096 characters/, (size) =>
    expression(`"a" matches repeat("b", ${size})`),
  ),
  ...edge('thousand instructions', RUN, [19, 500], /20000 instructions/, (size) =>
    expression(`"a" matches repeat("a{1000}", ${size})`),
  ),
  ...edge('characters of a path', RUN, [4095, 4097], /4096 characters/, (size) =>
    expression(`jsonpath("[]", "$" + repeat(".*", ${(size - 1) / 2}))`),
  ),
  under('a path over 1 MiB of JSON', RUN, () =>
    expression(
      `jsonpath('[' + repeat('{"name":"a name of some length, as names are","size":1234567,"ok":true},', 14000) + '1]', '$[*].size')`,
    ),
  ),
  over('arguments that each read the next twice', RUN, WORK, () => {
    const parameters = times(40, (n) => ({
      name: `p${n}`,
      value: n < 39 ? `{{workflow.parameters.p${n + 1}}}{{workflow.parameters.q${n + 1}}}` : '',
    }));
    const twins = parameters.map(({ name, value }) => ({ name: name.replace('p', 'q'), value }));
    return oneStep(
      { when: "'{{workflow.parameters.p0}}' == a" },
      { arguments: { parameters: [...parameters, ...twins] } },
    );
  }),
  ...edge('values in a podSpecPatch', RUN, around(LIMITS.embeddedValues, 100), /50000 values/, (size) =>
    patched(`{terminationGracePeriodSeconds: 1, tolerations: [${'{},'.repeat(size)}]}`),
  ),
  over('aliases that double in a podSpecPatch', RUN, /50000 values/, () => patched(DOUBLINGS)),
  over('aliases that double in a resource', RUN, /50000 values/, () => resource(`# {{workflow.name}}\n${DOUBLINGS}`)),
  under('30 resources of 100 kB', ALL, () =>
    unused(...times(30, (n) => ({ name: `r${n}`, resource: { action: 'create', manifest: '- 1\n'.repeat(25_000) } }))),
  ),
  under('a jq filter of seconds', RUN, () =>
    resource(JSON.stringify(configMap('asked', {})), { jqFilter: 'last(range(3e6))' }),
  ),
  over('a jq filter that never ends', RUN, /30 seconds/, () =>
    resource(JSON.stringify(configMap('asked', {})), { jqFilter: 'last(repeat(1))' }),
  ),
];

export const TRIALS: readonly Trial[] = [...MANIFESTS, ...EXPRESSIONS];
