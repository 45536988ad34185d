import { describe, expect, it } from 'vitest';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';

const saying = (name, text, fields = {}) => leaf(name, { container: { image: 'busybox', args: [text] }, ...fields });
const passing = (name, template, value, more = {}) => ({
  name,
  template,
  arguments: { parameters: [{ name: 'text', value }] },
  ...more,
});
const said = (play) => play.started.map(({ template }) => template.container.args?.[0]);
const NEVER_SET = '{{workflow.outputs.parameters.g}}';
const SETTER = leaf('setter', { outputs: { parameters: [{ name: 'g', globalName: 'g', valueFrom: { path: '/g' } }] } });
const RETRIED = saying('retried', '{{inputs.parameters.text}}', {
  inputs: { parameters: [{ name: 'text' }] },
  retryStrategy: { limit: 1 },
});

describe('a tag that cannot be resolved', () => {
  it.each([NEVER_SET, '{{retries}}', '{{= asInt("x") }}', '{{= retries + 1 }}'])(
    '%s stays as text, and its node names it',
    (tag) => {
      const play = new Play(
        workflow({ steps: [[{ name: 'a', template: 'say' }]] }, [saying('say', tag), SETTER]),
      ).drain();
      expect([play.phase, said(play)]).toEqual(['Succeeded', [tag]]);
      expect(play.node('a').unfilled).toEqual([expect.stringContaining(tag)]);
    },
  );

  it("is not noted if it is another language's, or has a fallback", () => {
    const play = new Play(
      workflow({ steps: [[{ name: 'a', template: 'say' }]] }, [saying('say', '{{ .Name }} {{= retries ?? 0 }}')]),
    );
    expect([said(play), play.node('a').unfilled]).toEqual([['{{ .Name }} 0'], undefined]);
  });

  it.each(['{{= sprig.bcrypt("x") }}', '{{= repeat("x", 100000000) }}'])(
    '%s is an error, since Argo would give a value',
    (tag) => {
      const play = new Play(workflow({ steps: [[{ name: 'a', template: 'say' }]] }, [saying('say', tag)]));
      expect([play.node('a').phase, play.started]).toEqual(['Error', []]);
    },
  );

  it('passes through an argument and a condition', () => {
    const play = new Play(
      workflow({ steps: [[passing('a', 'echo', NEVER_SET, { when: `'${NEVER_SET}' != 'x'` })]] }, [SETTER]),
    );
    expect([said(play), play.node('a').unfilled]).toEqual([[NEVER_SET], [expect.stringContaining(NEVER_SET)]]);
  });

  it("in the workflow's patch is not filled from the template around the step", () => {
    const inner = {
      name: 'inner',
      inputs: { parameters: [{ name: 'text' }] },
      steps: [[{ name: 'b', template: 'work' }]],
    };
    const podSpecPatch = 'hostname: "{{inputs.parameters.text}}"';
    const play = new Play(workflow({ steps: [[passing('a', 'inner', 'outer')]] }, [inner], { podSpecPatch }));
    expect(play.stepOf('b').workflow.podSpecPatch).toBe(podSpecPatch);
  });
});

describe('a tag for the called template', () => {
  const failingOnce = ({ nodeName }) =>
    nodeName.endsWith('(0)') ? { phase: 'Failed', outputs: { exitCode: '3' } } : undefined;

  it.each([
    ['{{retries}}', ['0', '1']],
    ['{{= lastRetry.exitCode ?? "none" }}', ['0', '3']],
  ])('%s is filled for each attempt, through any template between', (tag, expected) => {
    const inner = {
      name: 'inner',
      inputs: { parameters: [{ name: 'text' }] },
      steps: [[passing('b', 'retried', '{{inputs.parameters.text}}')]],
    };
    expect(
      said(new Play(workflow({ steps: [[passing('a', 'inner', tag)]] }, [inner, RETRIED])).drain(failingOnce)),
    ).toEqual(expected);
  });

  it("stays text when it comes from a step's output", () => {
    const steps = [[{ name: 'a', template: 'work' }], [passing('b', 'retried', '{{steps.a.outputs.result}}')]];
    const play = new Play(workflow({ steps }, [RETRIED])).succeed('a', { result: '{{retries}}{{=pod.name}}' });
    expect(said(play).at(-1)).toBe('{{retries}}{{=pod.name}}');
  });

  it('node.name is the same in every attempt', () => {
    const template = saying('named', '{{node.name}}', { retryStrategy: { limit: 1 } });
    const play = new Play(workflow({ steps: [[{ name: 'a', template: 'named' }]] }, [template])).drain(failingOnce);
    expect(said(play)).toEqual(['wf[0].a', 'wf[0].a']);
  });
});

describe('a tag in a structural field', () => {
  const parameters = [
    { name: 'env', value: 'prod' },
    { name: 'field', value: 'text' },
  ];
  const played = (main, others = []) => new Play(workflow(main, others, { arguments: { parameters } }));

  it('names a task, its dependency, its argument and the output that is read', () => {
    const producer = leaf('producer', {
      outputs: { parameters: [{ name: 'o-{{workflow.parameters.env}}', valueFrom: { path: '/o' } }] },
    });
    const value = '{{tasks.a-{{workflow.parameters.env}}.outputs.parameters.o-prod}}';
    const tasks = [
      { name: 'a-{{workflow.parameters.env}}', template: 'producer' },
      {
        name: 'b',
        template: 'echo',
        depends: 'a-{{workflow.parameters.env}}.Succeeded',
        arguments: { parameters: [{ name: '{{workflow.parameters.field}}', value }] },
      },
    ];
    const play = played({ dag: { tasks } }, [producer]);
    expect(play.stepOf('a-prod').template.outputs.parameters[0].name).toBe('o-prod');
    expect(said(play.succeed('a-prod', { parameters: [{ name: 'o-prod', value: 'v' }] })).at(-1)).toBe('v');
  });

  it('names an inline loop, whose result is read', () => {
    const steps = [
      [{ name: 'a-{{workflow.parameters.env}}', inline: { container: { image: 'busybox' } }, withItems: [1] }],
      [passing('b', 'echo', '{{steps.a-prod.outputs.result}}')],
    ];
    const play = played({ steps });
    expect(play.started[0].captureResult).toBe(true);
    expect(said(play.succeed('a-prod(0:1)', { result: 'r' })).at(-1)).toBe('["r"]');
  });

  it("names a skipped step, whose absent output gives way to the input's default or is an error", () => {
    const absent = '{{steps.a-{{workflow.parameters.env}}.outputs.result}}';
    const lenient = saying('lenient', '{{inputs.parameters.text}}', {
      inputs: { parameters: [{ name: 'text', default: 'd' }] },
    });
    const steps = [
      [{ name: 'a-prod', template: 'work', when: 'false' }],
      [passing('b', 'lenient', absent), passing('c', 'echo', absent)],
    ];
    const play = played({ steps }, [lenient]);
    expect([said(play), play.node('c').phase]).toEqual([['d'], 'Error']);
  });

  it('may not give two steps one name', () => {
    const play = played({
      steps: [
        [
          { name: 'prod', template: 'work' },
          { name: '{{workflow.parameters.env}}', template: 'work' },
        ],
      ],
    });
    expect([play.phase, play.run.status.message]).toEqual([
      'Error',
      expect.stringContaining("two steps or tasks are named 'prod'"),
    ]);
  });
});

it("a workflow's argument keeps its time and its random value, also when the controller restarts", () => {
  const parameters = [{ name: 'id', value: '{{= sprig.unixEpoch(sprig.now()) + sprig.randAlpha(12) }}' }];
  const steps = ['a', 'b'].map((name) => [passing(name, 'echo', '{{workflow.parameters.id}}')]);
  const manifest = workflow({ steps }, [], { arguments: { parameters } });
  const first = new Play(manifest, { mode: 'local', randomSeed: 'one' });
  const second = new Play(first.run, { mode: 'local', randomSeed: 'two' }).wait(5000).drain();
  expect(said(second)).toEqual([said(first)[0], said(first)[0]]);
  expect(said(new Play(manifest, { mode: 'local', randomSeed: 'two' }))).not.toEqual(said(first));
});

it("steps.name is an item's whole name, and a hook has none", () => {
  const steps = [[{ name: 'a', template: 'say', withItems: ['x'] }]];
  expect(said(new Play(workflow({ steps }, [saying('say', '{{steps.name}}')], { onExit: 'say' })).drain())).toEqual([
    'a(0:x)',
    '',
  ]);
});
