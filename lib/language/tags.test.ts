import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { scopeOf } from './scope';
import { referencedNames, soleReference, substitute, substituteDeep } from './tags';

const scope = scopeOf({
  'workflow.name': 'wf',
  'workflow.parameters.eu': 'Europe',
  'workflow.labels.app.kubernetes.io/name': 'shop',
  'steps.skipped.outputs.result': null,
  item: { region: 'eu', size: 2, tags: { b: 1, a: '<' }, none: null },
  retries: '1',
});

describe('substitute', () => {
  test.each([
    ['{{workflow.name}}-{{ workflow.name }}', 'wf-wf'],
    ['{{retries}}', '1'],
    ['{{item.size}} {{item.none}} {{item.tags}}', '2 null {"a":"\\u003c","b":1}'],
    ['{{workflow.labels.app.kubernetes.io/name}}', 'shop'],
    ['{{workflow.parameters.{{item.region}}}}', 'Europe'],
    ['{"name":{"of":"{{workflow.name}}"}}', '{"name":{"of":"wf"}}'],
    ['{{ if {{workflow.name}} }}', '{{ if wf }}'],
    ['{{=workflow.name + "!"}}', 'wf!'],
    ['{{=[1, "a"]}} {{=9007199254740993}}', '[1,"a"] 9007199254740993'],
    ['{{=steps.skipped.outputs.result ?? "none"}}', 'none'],
  ])('%s', (text, filled) => expect(substitute(text, scope)).toBe(filled));

  test.each(['{{.Name}}', '{{ user }}', '{{status}}', '{{}}', '{{workflow.name', '}} {{'])('leaves %s alone', (text) =>
    expect(substitute(text, scope)).toBe(text),
  );

  test.each([
    ['{{workflow.nome}}', 'failed to resolve {{workflow.nome}}'],
    ['{{steps.skipped.outputs.result}}', 'its step was skipped'],
    ['{{=steps.skipped.outputs.result}}', 'it gives nil'],
    ['{{=steps.later.status}}', "unknown variable 'steps.later.status'"],
    ['{{=1 +}}', 'expected a value but found the end at character 4'],
  ])('refuses %s, unless it is lenient', (text, message) => {
    expect(() => substitute(text, scope)).toThrow(message);
    expect(substitute(text, scope, { lenient: true })).toBe(text);
  });

  test('when lenient, does not take the fallback of a variable that is only not known yet', () => {
    const text = '{{=steps.later.status ?? "x"}}';
    expect(substitute(text, scope, { lenient: true })).toBe(text);
  });

  test('never reads a value as a tag', () => {
    const piece = fc.constantFrom('{{', '}}', '=', 'workflow.name', '1+1', '"', '\\', '$&', '\n');
    fc.assert(
      fc.property(fc.string({ unit: piece }), (value) => {
        const values = scopeOf({ 'inputs.parameters.p': value, 'workflow.name': 'wf' });
        expect(substitute('<{{inputs.parameters.p}}|{{=inputs.parameters.p}}>', values)).toBe(`<${value}|${value}>`);
      }),
      { seed: 1 },
    );
  });

  test('refuses to make an endless text', () => {
    const large = scopeOf({ 'inputs.parameters.p': 'x'.repeat(1_000_000) });
    expect(() => substitute('{{inputs.parameters.p}}'.repeat(1000), large)).toThrow('limit');
    expect(() => substituteDeep(Array(1000).fill('{{inputs.parameters.p}}'), large)).toThrow('limit');
  });
});

test('substituteDeep fills keys and values, and keeps the identity of what has no tag', () => {
  const value = { plain: { list: ['a', 1] }, '{{workflow.name}}': ['{{retries}}'] };
  const filled = substituteDeep(value, scope);
  expect(filled).toEqual({ plain: { list: ['a', 1] }, wf: ['1'] });
  expect(filled.plain).toBe(value.plain);
});

test('soleReference names a text that is one simple tag', () => {
  expect(['{{ a.b }}', '{{a}}x', '{{=a}}', '{{a}}{{b}}', 'a'].map((text) => soleReference(text, scope))).toEqual([
    'a.b',
    ...Array(4),
  ]);
});

test('referencedNames lists what simple and expression tags read', () => {
  const text = "{{steps.a.id}} {{=let n = 1; steps['b-c'].outputs.result + tasks[item].id + n}} {{=(}}";
  expect(referencedNames(text)).toEqual(['steps.a.id', 'steps.b-c.outputs.result', 'tasks', 'item']);
});

test("a Sprig function takes nil, such as a skipped step's output, as an empty value", () => {
  expect(
    substitute('<{{= sprig.upper(nil) }}{{= sprig.repeat(nil, "a") }}{{= sprig.default("d", nil) }}>', scope),
  ).toBe('<d>');
});
