import { describe, expect, it } from 'vitest';
import { nodeIdOf } from '@/lib/model/names';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';

const step = (name, fields = {}) => ({ name, template: 'work', ...fields });
const echo = (name, text, fields = {}) => ({
  name,
  template: 'echo',
  arguments: { parameters: [{ name: 'text', value: text }] },
  ...fields,
});
const steps = (groups, others = [], spec = {}) => new Play(workflow({ steps: groups }, others, spec));
const said = (play, name) => play.stepOf(name).template.container.args[0];
const out = (value) => ({ parameters: [{ name: 'out', value }] });

describe('steps', () => {
  it('run in groups, and a group waits for all its members before it fails', () => {
    const play = steps([[step('a'), step('b')], [step('c')]]).fail('a');
    expect([play.phase, play.liveNames()]).toEqual(['Running', ['b']]);
    expect(play.succeed('b').phases()).toEqual({ wf: 'Failed', a: 'Failed', b: 'Succeeded' });
  });

  it("have Argo's names, ids and pod names", () => {
    const { attempt, nodeName } = steps([[step('a')]]).stepOf('a');
    expect([nodeName, attempt.nodeId, attempt.podName]).toEqual(['wf[0].a', 'wf-3986212215', 'wf-work-3986212215']);
  });

  it('keep both of two nodes whose names have the same hash', () => {
    const byId = new Map();
    let name = '';
    for (let i = 0; !byId.has(nodeIdOf('wf', `wf[0].${name}`)); i += 1) {
      byId.set(nodeIdOf('wf', `wf[0].${name}`), name);
      name = `s${(Math.imul(i, 2654435761) >>> 0).toString(36)}`;
    }
    const twin = byId.get(nodeIdOf('wf', `wf[0].${name}`));
    const play = steps([[step(twin), step(name)]])
      .succeed(twin)
      .fail(name);
    expect(play.phases()).toEqual({ wf: 'Failed', [twin]: 'Succeeded', [name]: 'Failed' });
  });

  it('skip a step whose condition is false, and show the condition with its values', () => {
    const play = steps([[step('a')], [step('b', { when: '{{steps.a.outputs.result}} == heads' })]]).succeed('a', {
      result: 'tails',
    });
    expect(play.node('b')).toMatchObject({
      type: 'Skipped',
      phase: 'Skipped',
      message: "when 'tails == heads' evaluated false",
    });
    expect(play.phase).toBe('Succeeded');
  });

  it('recurse until a condition ends it, and no deeper than the limit', () => {
    const coin = [
      [step('flip')],
      [{ name: 'again', template: 'main', when: '{{steps.flip.outputs.result}} == tails' }],
    ];
    const toss = (tails) =>
      steps(coin).drain(() => ({ phase: 'Succeeded', outputs: { result: tails-- > 0 ? 'tails' : 'heads' } }));
    expect([toss(3).phase, toss(3).started.length]).toEqual(['Succeeded', 4]);
    const endless = toss(1000);
    expect([endless.phase, endless.started.length]).toEqual(['Failed', 100]);
    expect([...endless.run.nodes.all()].find(({ phase }) => phase === 'Error').message).toMatch(/recursion depth/);
  });

  it('that branch without end stop the run at the first path that is too deep', () => {
    const { run } = steps([[{ name: 'again', template: 'main', withItems: [1, 2] }]]).drain();
    expect(run.status).toMatchObject({ phase: 'Failed', message: expect.stringMatching(/recursion depth/) });
    expect(run.nodes.size).toBeLessThan(400);
  });

  it('that give a large value to every item of a loop end in Error before they fill the memory', () => {
    const loop = echo('each', '{{=repeat("x", 10000000)}}', { withSequence: { count: '200' } });
    const { run, started } = steps([[loop]]).drain();
    expect([run.status.phase, started.length]).toEqual(['Failed', 13]);
    expect([...run.nodes.all()].find(({ type }) => type === 'Skipped').message).toMatch(/128 million characters/);
  });

  it('fail when a daemon that was ready dies, unless it may', () => {
    const died = (continueOn) =>
      steps([[step('d', { template: 'server', continueOn })], [step('a')]], [leaf('server', { daemon: true })])
        .report('d', { ready: true })
        .succeed('d')
        .drain();
    expect(died(undefined).phases()).toEqual({ wf: 'Failed', d: 'Failed', a: 'Failed' });
    expect(died({ failed: true }).phases()).toEqual({ wf: 'Succeeded', d: 'Failed', a: 'Succeeded' });
  });

  it("hang on the wire from a retried step's exit handler, or from the leaves of a retried template", () => {
    const inner = { name: 'inner', retryStrategy: { limit: 1 }, steps: [[step('x')]] };
    const wrap = { name: 'wrap', steps: [[step('r', { template: 'inner' })]] };
    const parentsOfNext = (first) => {
      const play = steps([[first], [step('next')]], [inner, wrap]).drain();
      const { id } = play.node('wf[1]');
      return Object.values(toArgoWorkflow(play.run).status.nodes).flatMap(({ name, children }) =>
        children?.includes(id) ? name : [],
      );
    };
    expect(parentsOfNext(step('a', { template: 'inner', onExit: 'work' }))).toEqual(['wf[0].a.onExit']);
    expect(parentsOfNext(step('a', { template: 'wrap' }))).toEqual(['wf[0].a[0].r(0)[0].x']);
  });

  it("keep to the workflow's parallelism across nested templates", () => {
    const inner = { name: 'inner', steps: [[step('x'), step('y')]] };
    const play = steps([[{ name: 'each', template: 'inner', withItems: [1, 2, 3] }]], [inner], { parallelism: 3 });
    const widths = [];
    play.drain(() => void widths.push(play.live.size));
    expect([play.phase, widths]).toEqual(['Succeeded', [3, 3, 3, 3, 2, 1]]);
  });
});

describe('values', () => {
  it('pass through as data, and are never scanned for tags again', () => {
    const play = steps([[step('a')], [echo('b', '{{steps.a.outputs.result}}')]]).succeed('a', {
      result: '{{workflow.name}} "{{=1+1}}"',
    });
    expect(said(play, 'b')).toBe('{{workflow.name}} "{{=1+1}}"');
  });

  it('are captured from standard output only if somebody reads them', () => {
    const play = steps([[step('a'), step('b')], [echo('c', "{{=steps['a'].outputs.result}}")]]);
    expect([play.stepOf('a').captureResult, play.stepOf('b').captureResult]).toEqual([true, false]);
  });

  it("of a skipped step give way to the consumer's default, or else are a final error", () => {
    const lenient = leaf('lenient', { inputs: { parameters: [{ name: 'text', default: 'fallback' }] } });
    const absent = '{{steps.a.outputs.parameters.out}}';
    const play = steps(
      [[echo('a', 'x', { when: 'false' })], [echo('b', absent, { template: 'lenient' }), echo('c', absent)]],
      [lenient],
    ).drain();
    expect(play.node('b').inputs.parameters[0].value).toBe('fallback');
    expect(play.phases()).toMatchObject({ wf: 'Failed', b: 'Succeeded', c: 'Error' });
  });

  it('come from ConfigMaps, and a missing key is named', () => {
    const spec = (key) => ({
      arguments: { parameters: [{ name: 'p', valueFrom: { configMapKeyRef: { name: 'settings', key } } }] },
    });
    const manifest = (key) => `${workflow({ steps: [[echo('a', '{{workflow.parameters.p}}')]] }, [], spec(key))}
---
{ kind: ConfigMap, metadata: { name: settings }, data: { region: eu } }`;
    expect(said(new Play(manifest('region')), 'a')).toBe('eu');
    expect(new Play(manifest('zone')).node('a').message).toMatch(/key 'zone' of the ConfigMap 'settings'/);
  });

  it("with a global name reach the run's outputs and its exit handler", () => {
    const handler = {
      name: 'handler',
      steps: [[echo('bye', '{{workflow.outputs.parameters.shared}} {{workflow.status}}')]],
    };
    const maker = leaf('maker', {
      outputs: { parameters: [{ name: 'out', globalName: 'shared', valueFrom: { path: '/tmp/out' } }] },
    });
    const play = steps([[step('a', { template: 'maker' })]], [handler, maker], { onExit: 'handler' });
    play.succeed('a', { parameters: [{ name: 'out', value: '42', globalName: 'shared' }] });
    expect(said(play, 'bye')).toBe('42 Succeeded');
  });

  it('that are artifacts keep their location, with a subPath added to it', () => {
    const maker = leaf('maker', { outputs: { artifacts: [{ name: 'dir', path: '/tmp/dir' }] } });
    const taker = leaf('taker', { inputs: { artifacts: [{ name: 'file', path: '/tmp/file' }] } });
    const artifacts = [{ name: 'file', from: '{{steps.a.outputs.artifacts.dir}}', subPath: 'x.txt' }];
    const play = steps(
      [[step('a', { template: 'maker' })], [step('b', { template: 'taker', arguments: { artifacts } })]],
      [maker, taker],
    );
    play.succeed('a', { artifacts: [{ name: 'dir', path: '/tmp/dir', s3: { key: 'wf/a/dir' } }] });
    expect(play.stepOf('b').template.inputs.artifacts).toEqual([
      { name: 'file', path: '/tmp/file', s3: { key: 'wf/a/dir/x.txt' } },
    ]);
  });
});

describe('a loop', () => {
  it('names its items as Argo does, and has no node of its own on the wire', () => {
    const play = steps([[step('each', { withItems: ['a(b)', { z: { q: 1, b: 2 }, a: 'x<y' }, [1, 'y']] })]]);
    const { nodes } = toArgoWorkflow(play.run).status;
    const items = nodes[play.node('[0]').id].children.map((id) => nodes[id].displayName);
    expect(items).toEqual(['each(0:ab)', 'each(1:a:x<y,z:{"b":2,"q":1})', 'each(2:[1 y])']);
    expect(Object.keys(nodes)).toHaveLength(5);
  });

  it.each([
    [{ count: 2 }, ['0', '1']],
    [{ start: '3', end: '1' }, ['3', '2', '1']],
    [{ start: 9, count: 2, format: 'n%02d' }, ['n09', 'n10']],
  ])('counts %j', (withSequence, items) => {
    const { started } = steps([[echo('each', '{{item}}', { withSequence })]]);
    expect(started.map(({ template }) => template.container.args[0])).toEqual(items);
  });

  it('keeps every digit of a number in its list', () => {
    const play = steps([
      [echo('each', '{{item.id}} {{item}}', { withParam: '[{"id": 12345678901234567890, "at": 1.0}]' })],
    ]);
    expect(play.started[0].template.container.args).toEqual([
      '12345678901234567890 {"at":1.0,"id":12345678901234567890}',
    ]);
  });

  it('gives a map to expressions as a map of texts, and to inline templates too', () => {
    const inline = leaf(undefined, {
      inputs: { parameters: [{ name: 'text', value: '{{=toJson(item)}} {{item.q}}' }] },
    });
    const play = steps([[{ name: 'each', inline, withItems: [{ n: 1, q: 'x' }] }]]);
    expect(play.started[0].template.inputs.parameters[0].value).toBe('{"n":"1","q":"x"} x');
  });

  it('gathers outputs in item order, from the items that succeeded', () => {
    const gathered =
      '{{steps.each.outputs.parameters.out}} {{steps.each.outputs.parameters}} {{steps.each.outputs.result}}';
    const play = steps([
      [echo('each', '{{item}}', { withItems: [1, 2, 3], continueOn: { failed: true } })],
      [echo('sum', gathered)],
    ]);
    play
      .succeed('each(2:3)', { ...out('c'), result: 'text' })
      .fail('each(1:2)')
      .succeed('each(0:1)', { ...out('a'), result: '{"n":1}' });
    expect(said(play, 'sum')).toBe('["a","c"] [{"out":"a"},{"out":"c"}] [{"n":1},"text"]');
  });

  it('over nothing is skipped, and over what is no list is an error that shows the value', () => {
    const after = (result) =>
      steps([[step('a')], [step('each', { withParam: '{{steps.a.outputs.result}}' })]]).succeed('a', { result });
    expect(after('[]').phases()).toMatchObject({ wf: 'Succeeded', each: 'Skipped' });
    expect(after('oops').node('each')).toMatchObject({ phase: 'Error', message: expect.stringContaining('oops') });
  });
});

describe('a memoized template', () => {
  const cached = leaf('cached', { memoize: { key: 'k', maxAge: '10s', cache: { configMap: { name: 'cache' } } } });
  const call = (name) => [step(name, { template: 'cached' })];

  it('runs once while its entry is fresh, and again when it is old', () => {
    const play = steps([call('a'), call('b'), [step('pause')], call('c')], [cached]).succeed('a', out('first'));
    expect(play.node('b')).toMatchObject({ phase: 'Succeeded', memo: { hit: true }, outputs: out('first') });
    expect(play.wait(11_000).succeed('pause').liveNames()).toEqual(['c']);
  });
});

describe('a spec', () => {
  it('that is invalid fails its run, with the place, and starts nothing', () => {
    const play = steps([[step('a', { template: 'missing' })]]);
    expect(play.run.status).toMatchObject({
      phase: 'Failed',
      message: expect.stringMatching(/invalid spec.*steps\[0\]\[0\].*missing/),
    });
    expect(play.started).toEqual([]);
  });

  it('runs its referenced templates as they were when it started', () => {
    const library = (image) => ({
      kind: 'WorkflowTemplate',
      metadata: { name: 'lib' },
      spec: { templates: [{ name: 't', container: { image, command: ['x'] } }] },
    });
    const main = { steps: [[step('a')], [{ name: 'b', templateRef: { name: 'lib', template: 't' } }]] };
    const play = new Play(`${JSON.stringify(library('old'))}\n---\n${workflow(main)}`);
    play.objects.push(library('new'));
    expect(play.succeed('a').stepOf('b').template.container.image).toBe('old');
  });
});
