// Seeded workflows over the whole language. A step's first argument tells `resultOf` how it ends.
import type { WorkflowSpec } from '@/lib/model/manifest';
import type { Arguments, Call, Hook, Parameter, Template } from '@/lib/model/template';
import { Random } from '@/testing/simulation/random';

export interface Sample {
  readonly spec: WorkflowSpec;
  /** The templates of the WorkflowTemplate that `templateRef`s name as LIBRARY. */
  readonly library?: readonly Template[];
}

export const LIBRARY = 'the-library';

const GLOBALS = [
  'workflow.name',
  'workflow.parameters.word',
  'workflow.parameters.count',
  'workflow.labels.team',
  'workflow.mainEntrypoint',
];
/** Variables that only some steps have. */
const SOMETIMES = ['retries', 'lastRetry.exitCode', 'lastRetry.status', 'steps.name', 'tasks.name', 'node.name'];
const WORDS = ['red', 'two words', '7', 'a"b', '', 'é', '{"k":1}', 'true'];
const BEHAVIOURS = ['pass', 'pass', 'pass', 'pass', 'pass', 'fail', 'crash', 'flaky'];
const RESULTS = ['Succeeded', 'Failed', 'Errored', 'Skipped', 'Omitted'];

function asExpression(name: string): string {
  return name.replace(/\.([^.]*-[^.]*)/g, "['$1']");
}

class Generator {
  private readonly random: Random;
  private readonly templates: Template[] = [];
  private readonly inLibrary = new Set<Template>();
  private readonly globalOutputs: string[] = [];

  constructor(seed: number) {
    this.random = new Random(seed, 'differential');
  }

  sample(): Sample {
    const { random, templates } = this;
    for (const index of random.list(1, 3, (each) => each)) templates.push(this.leaf(`leaf${index}`, GLOBALS));
    if (random.bool(0.15)) for (const template of templates) this.inLibrary.add(template);
    const leaves = [...templates];
    if (random.bool(0.45)) templates.push(this.composite('inner', 2, this.inputs()));
    templates.push(
      this.composite(
        'main',
        3,
        random.maybe(0.3, () => [{ name: 'word' }]),
      ),
    );
    const hooks = random.maybe(0.12, () => ({ ended: this.hook(random.pick(leaves), GLOBALS, 'workflow.status') }));
    const onExit = random.maybe(0.25, () => {
      const variables = [...GLOBALS, 'workflow.status', ...this.globalOutputs, ...this.globalOutputs];
      templates.push({ name: 'exit', container: this.container(variables) });
      return 'exit';
    });
    const unsure = (): string => this.text([...SOMETIMES, 'inputs.parameters.x']).replaceAll('"', '');
    const spec: WorkflowSpec = {
      entrypoint: 'main',
      arguments: {
        parameters: [
          { name: 'word', value: random.pick(['red', 'blue']) },
          { name: 'count', value: String(random.between(0, 2)) },
          { name: 'list', value: random.pick(['["p","q"]', '[]', '[1,2.5]', '[{"k":"v"}]']) },
        ],
      },
      onExit,
      hooks,
      parallelism: random.maybe(0.08, () => random.between(1, 2)),
      podSpecPatch: random.maybe(0.08, () =>
        JSON.stringify({ containers: [{ name: 'main', workingDir: `/${unsure()}` }] }),
      ),
      templateDefaults: random.maybe(0.06, () => ({ container: { workingDir: `/${unsure()}` } })),
      templates: templates.filter((each) => !this.inLibrary.has(each)),
    };
    return { spec, library: this.inLibrary.size > 0 ? [...this.inLibrary] : undefined };
  }

  private tag(variables: readonly string[]): string {
    const name = this.random.pick(variables);
    const path = asExpression(name);
    const forms = [
      `{{ ${name} }}`,
      `{{=${path}}}`,
      `{{=sprig.upper(${path})}}`,
      `{{=${path} == 'red' ? 'yes' : 'no'}}`,
      `{{=${path} ?? 'none'}}`,
    ];
    return this.random.bool(0.7) || name.includes('{{') ? `{{${name}}}` : this.random.pick(forms);
  }

  private text(variables: readonly string[]): string {
    const { random } = this;
    if (random.bool(0.15)) return random.pick(WORDS);
    return random.bool(0.7) ? this.tag(variables) : `${this.tag(variables)}-${this.tag(variables)}`;
  }

  private inputs(): Parameter[] | undefined {
    const { random } = this;
    const fallback = (): Partial<Parameter> =>
      random.pick([{}, {}, { default: 'plain' }, { value: this.text(GLOBALS) }]);
    return random.maybe(0.7, () => random.list(1, 2, (index) => ({ name: 'xy'.charAt(index), ...fallback() })));
  }

  private container(variables: readonly string[]): NonNullable<Template['container']> {
    const { random } = this;
    const pool = random.bool(0.2) ? [...SOMETIMES, 'pod.name'] : variables;
    return { image: 'busybox', command: ['echo'], args: [random.pick(BEHAVIOURS), this.text(pool)] };
  }

  private leaf(name: string | undefined, outer: readonly string[]): Template {
    const { random } = this;
    const parameters = this.inputs();
    const own = parameters?.map((each) => `inputs.parameters.${each.name}`) ?? [];
    const container = this.container([...own, ...own, ...own, ...outer]);
    const output = (index: number): Parameter => {
      const globalName = name ? random.maybe(0.2, () => `g${name}${index}`) : undefined;
      if (globalName) this.globalOutputs.push(`workflow.outputs.parameters.${globalName}`);
      const outputName = globalName ?? (random.bool(0.05) ? `o${index}{{workflow.parameters.word}}` : `o${index}`);
      return {
        name: outputName,
        globalName,
        valueFrom: { path: `/tmp/o${index}`, default: random.maybe(0.3, () => 'unset') },
      };
    };
    return {
      name,
      inputs: parameters && { parameters },
      outputs: random.maybe(0.6, () => ({ parameters: random.list(1, 2, output) })),
      retryStrategy: random.maybe(0.2, () => this.retryStrategy()),
      ...(random.bool(0.8) ? { container } : { script: { ...container, source: 'true' } }),
    };
  }

  private retryStrategy(): Template['retryStrategy'] {
    const { random } = this;
    return {
      limit: random.pick(['1', 1, '{{workflow.parameters.count}}']),
      retryPolicy: random.maybe(0.3, () => random.pick(['Always', 'OnFailure', 'OnError'] as const)),
      expression: random.maybe(0.2, () => random.pick(["lastRetry.exitCode == '1'", "lastRetry.status == 'Error'"])),
    };
  }

  private argumentsFor({ inputs }: Template, variables: readonly string[]): Arguments | undefined {
    const { random } = this;
    const parameters = inputs?.parameters
      ?.filter(({ value, default: fallback }) => (value ?? fallback) === undefined || random.bool(0.6))
      .map(({ name }) => ({ name, value: this.text(random.bool(0.07) ? ['retries', 'node.name'] : variables) }));
    return parameters?.length ? { parameters } : undefined;
  }

  private target(template: Template): Pick<Call, 'template' | 'templateRef'> {
    const name = template.name ?? '';
    return this.inLibrary.has(template) ? { templateRef: { name: LIBRARY, template: name } } : { template: name };
  }

  private hook(template: Template, variables: readonly string[], status?: string): Hook {
    const expression = status && `${asExpression(status)} == '${this.random.pick(['Succeeded', 'Failed'])}'`;
    return { ...this.target(template), arguments: this.argumentsFor(template, variables), expression };
  }

  private loop(): [Partial<Call>, variables: string[]] {
    return this.random.pick<[Partial<Call>, string[]]>([
      [{ withItems: ['a', 'b c'] }, ['item']],
      [{ withItems: [1, true] }, ['item']],
      [
        {
          withItems: [
            { k: 'red', n: 1 },
            { k: '{{workflow.parameters.word}}', n: 2 },
          ],
        },
        ['item.k', 'item.n', 'item'],
      ],
      [{ withParam: '{{workflow.parameters.list}}' }, ['item']],
      [{ withSequence: { count: '{{workflow.parameters.count}}' } }, ['item']],
      [{ withSequence: { start: '2', end: '1', format: 'n%02d' } }, ['item']],
    ]);
  }

  /** With the variables that it gives to the calls after it. */
  private call(root: string, index: number, around: readonly string[]): { call: Call; gives: string[] } {
    const { random } = this;
    const isInline = random.bool(0.07);
    const template = isInline ? this.leaf(undefined, GLOBALS) : random.pick(this.templates);
    const name = random.bool(0.05) ? `c${index}-{{workflow.parameters.word}}` : `c${index}`;
    const [loop, items] = random.maybe(0.2, () => this.loop()) ?? [undefined, []];
    const variables = [...around, ...items, ...items, ...items];
    const isLeaf = !template.steps && !template.dag;
    const outputs =
      template.outputs?.parameters?.flatMap((each) =>
        each.name.includes('{{') ? [] : `outputs.parameters.${each.name}`,
      ) ?? [];
    const fields = [
      ...outputs,
      ...outputs,
      ...(isLeaf ? ['outputs.result'] : []),
      ...(isLeaf && !loop ? ['exitCode'] : []),
      ...(loop ? [] : ['status']),
    ];
    const gives = fields.map((field) => `${root}.${name}.${field}`);
    const leaf = random.pick(this.templates.filter(({ steps, dag }) => !steps && !dag));
    const hooks = random.pick<Call['hooks']>([
      { exit: this.hook(leaf, loop ? GLOBALS : [...GLOBALS, ...gives]) },
      { ended: this.hook(leaf, GLOBALS, `${root}.c${index}.status`) },
    ]);
    const call: Call = {
      name,
      ...(isInline ? { inline: template } : this.target(template)),
      ...loop,
      arguments: this.argumentsFor(template, variables),
      when: random.maybe(0.2, () =>
        random.pick([
          'false',
          `'${this.tag(variables)}' ${random.pick(['==', '!='])} 'red'`,
          '{{workflow.parameters.count}} > 0',
        ]),
      ),
      hooks: name.includes('{{') ? undefined : random.maybe(0.12, () => hooks),
    };
    return { call, gives };
  }

  private composite(name: string, most: number, parameters: Parameter[] | undefined): Template {
    const { random } = this;
    const own = [...GLOBALS, ...(parameters?.flatMap((each) => Array(3).fill(`inputs.parameters.${each.name}`)) ?? [])];
    const { body, gives } = random.bool(0.5) ? this.steps(most, own) : this.dag(most, own);
    const output = (): Parameter => {
      const source = random.pick(gives);
      const from =
        random.bool(0.7) || source.includes('{{')
          ? { parameter: `{{${source}}}` }
          : { expression: asExpression(source) };
      return { name: 'o0', valueFrom: { ...from, default: random.maybe(0.4, () => 'unset') } };
    };
    return {
      name,
      inputs: parameters && { parameters },
      outputs: gives.length > 0 ? random.maybe(0.35, () => ({ parameters: [output()] })) : undefined,
      retryStrategy: random.maybe(0.05, () => ({ limit: 1 })),
      ...body,
    };
  }

  private tolerance(): Call['continueOn'] {
    return this.random.maybe(0.3, () =>
      this.random.pick([{ failed: true }, { failed: true, error: true }, { error: true }]),
    );
  }

  private steps(most: number, own: readonly string[]): { body: Template; gives: string[] } {
    const gives: string[] = [];
    let count = 0;
    const steps = this.random.list(1, most, () => {
      const group = this.random.list(1, this.random.bool(0.3) ? 2 : 1, () =>
        this.call('steps', count++, [...own, ...gives, ...gives]),
      );
      gives.push(...group.flatMap((each) => each.gives));
      return group.map(({ call }) => ({ ...call, continueOn: this.tolerance() }));
    });
    return { body: { steps }, gives };
  }

  private dag(most: number, own: readonly string[]): { body: Template; gives: string[] } {
    const { random } = this;
    const usesDepends = random.bool(0.6);
    const tasks: { call: Call; gives: string[] }[] = [];
    for (const index of random.list(1, most + 1, (each) => each)) {
      const earlier = tasks.filter(() => random.bool(0.6));
      const given = earlier.flatMap(({ gives }) => gives);
      const { call, gives } = this.call('tasks', index, [...own, ...given, ...given]);
      const terms = earlier.map(({ call: other }) => {
        const results = other.withItems ? [...RESULTS, 'AnySucceeded', 'AllFailed'] : RESULTS;
        return random.bool(0.5) ? other.name : `${random.bool(0.2) ? '!' : ''}${other.name}.${random.pick(results)}`;
      });
      const links = usesDepends
        ? { depends: terms.join(random.pick([' && ', ' || '])) || undefined }
        : { dependencies: earlier.map(({ call: other }) => other.name), continueOn: this.tolerance() };
      tasks.push({ call: { ...call, ...links }, gives });
    }
    const calls = tasks.map(({ call }) => call);
    const target = random.maybe(0.07, () => random.pick(calls).name);
    return {
      body: { dag: { tasks: calls, target } },
      gives: target ? [] : tasks.flatMap(({ gives }) => gives.filter((each) => !each.endsWith('.status'))),
    };
  }
}

export function generate(seed: number): Sample {
  return JSON.parse(JSON.stringify(new Generator(seed).sample()));
}
