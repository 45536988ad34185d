import { describe, expect, it } from 'vitest';
import { fromArgoWorkflow } from '@/lib/model/from-argo';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import { leaf, workflow } from '@/testing/engine/manifests';
import { Play } from '@/testing/engine/play';

const LIMIT = 256 * 1024;
const TOO_LONG = { result: 'x'.repeat(LIMIT + 1) };
const REFUSAL = /steps\.a\.outputs\.result .*256 KiB.*artifact/;
const RESULT = '{{steps.a.outputs.result}}';

const a = { name: 'a', template: 'work' };
const echo = (value) => ({ name: 'b', template: 'echo', arguments: { parameters: [{ name: 'text', value }] } });
const stateOf = (play, name) => [play.node(name).phase, play.node(name).message];

describe('a result of more than 256 KiB', () => {
  it.each([
    ['a tag', echo(RESULT)],
    ['an expression', echo('{{=len(steps.a.outputs.result)}}')],
    ['an expression with a fallback', echo("{{=steps.a.outputs.result ?? 'none'}}")],
    ['an expression over all outputs', echo('{{=toJson(steps.a.outputs)}}')],
    ['when', { name: 'b', template: 'work', when: `'${RESULT}' == x` }],
    ['withParam', { name: 'b', template: 'work', withParam: RESULT }],
  ])('ends the step that reads it by %s in Error', (_, reader) => {
    const play = new Play(workflow({ steps: [[a], [reader]] })).succeed('a', TOO_LONG);
    expect(play.node('a').phase).toBe('Succeeded');
    expect(stateOf(play, 'b')).toEqual(['Error', expect.stringMatching(REFUSAL)]);
  });

  it.each([
    ['a loop', { ...a, withItems: [1, 2] }],
    ['a retried step', { ...a, template: 'retried' }],
  ])('is not read from %s', (_, producer) => {
    const play = new Play(workflow({ steps: [[producer], [echo(RESULT)]] }, [leaf('retried', { retryStrategy: {} })]));
    play.drain(() => ({ phase: 'Succeeded', outputs: TOO_LONG }));
    expect(stateOf(play, 'b')).toEqual(['Error', expect.stringMatching(REFUSAL)]);
  });

  it.each([{ parameter: RESULT }, { expression: 'steps.a.outputs.result' }])(
    "does not give way to the default of a template's output %o",
    (source) => {
      const outputs = { parameters: [{ name: 'out', valueFrom: { ...source, default: 'none' } }] };
      const play = new Play(workflow({ steps: [[a]], outputs })).succeed('a', TOO_LONG);
      expect(stateOf(play, 'wf')).toEqual(['Error', expect.stringMatching(REFUSAL)]);
    },
  );

  it('is not read by a retry expression', () => {
    const inline = leaf(undefined, { retryStrategy: { expression: "steps.a.outputs.result != ''" } });
    const play = new Play(workflow({ steps: [[a], [{ name: 'b', inline }]] })).succeed('a', TOO_LONG).fail('b(0)');
    expect(stateOf(play, 'b')).toEqual(['Error', expect.stringMatching(REFUSAL)]);
  });

  it('is not read from the memoization cache', () => {
    const cached = leaf('cached', { memoize: { key: 'k', cache: { configMap: { name: 'cache' } } } });
    const steps = [[{ name: 'first', template: 'cached' }], [{ ...a, template: 'cached' }], [echo(RESULT)]];
    const play = new Play(workflow({ steps }, [cached])).succeed('first', TOO_LONG);
    expect(play.node('a').memo.hit).toBe(true);
    expect(stateOf(play, 'b')).toEqual(['Error', expect.stringMatching(REFUSAL)]);
  });

  it.each([
    ['{{outputs.result}}', 'Error'],
    ['{{duration}}', 'Succeeded'],
  ])('ends a step whose metric is %s as %s', (value, phase) => {
    const metrics = { prometheus: [{ name: 'm', help: 'm', gauge: { value } }] };
    expect(new Play(workflow(leaf('main', { metrics }))).succeed('wf', TOO_LONG).phase).toBe(phase);
  });

  it("is still refused after a trip through Argo's status", () => {
    const steps = [[a], [{ name: 'pause', template: 'work' }], [echo(RESULT)]];
    const play = new Play(workflow({ steps })).succeed('a', TOO_LONG);
    play.run = fromArgoWorkflow(JSON.parse(JSON.stringify(toArgoWorkflow(play.run))));
    expect(stateOf(play.succeed('pause'), 'b')).toEqual(['Error', expect.stringMatching(REFUSAL)]);
  });

  it('harms nothing if nobody reads it', () => {
    const play = new Play(workflow({ steps: [[a], [echo('{{steps.a.exitCode}}')]] })).succeed('a', TOO_LONG);
    expect(play.drain().phase).toBe('Succeeded');
  });

  it.each([
    ['é'.repeat(LIMIT / 2), 'Pending'],
    [`${'é'.repeat(LIMIT / 2)}x`, 'Error'],
  ])('is measured in bytes (%#)', (result, phase) => {
    const play = new Play(workflow({ steps: [[a], [echo(RESULT)]] })).succeed('a', { result });
    expect(play.node('b').phase).toBe(phase);
  });

  it('is whole if it is the response of an http template', () => {
    const steps = [[{ ...a, template: 'get' }], [echo(RESULT)]];
    const play = new Play(workflow({ steps }, [{ name: 'get', http: { url: 'http://localhost' } }]));
    expect(play.succeed('a', TOO_LONG).stepOf('b').template.container.args).toEqual([TOO_LONG.result]);
  });
});
