import { describe, expect, test } from 'vitest';
import { joinSpecs, strategicMerge, withTemplateDefaults } from './merge';

describe('strategicMerge', () => {
  const pod = {
    containers: [{ name: 'wait' }, { name: 'main', args: ['a'], env: [{ name: 'A', value: '1' }] }],
    tolerations: [{ key: 'a' }],
    nodeSelector: { disk: 'ssd', zone: 'a' },
  };

  test('merges keyed lists by element, and replaces the others', () => {
    const patch = { containers: [{ name: 'main', args: ['b'], env: [{ name: 'B' }] }], tolerations: [{ key: 'b' }] };
    expect(strategicMerge(pod, patch)).toEqual({
      ...pod,
      containers: [{ name: 'wait' }, { name: 'main', args: ['b'], env: [{ name: 'B' }, { name: 'A', value: '1' }] }],
      tolerations: [{ key: 'b' }],
    });
  });

  test.each([
    [{ nodeSelector: { zone: null } }, 'nodeSelector', { disk: 'ssd' }],
    [{ nodeSelector: { $patch: 'replace', x: 'y' } }, 'nodeSelector', { x: 'y' }],
    [{ nodeSelector: { $patch: 'delete' } }, 'nodeSelector', undefined],
    [{ nodeSelector: { $retainKeys: ['zone'] } }, 'nodeSelector', { zone: 'a' }],
    [{ containers: [{ name: 'main', $patch: 'delete' }] }, 'containers', [{ name: 'wait' }]],
    [{ containers: [{ $patch: 'replace' }, { name: 'x' }] }, 'containers', [{ name: 'x' }]],
  ])('obeys %j', (patch, field, value) => expect(strategicMerge(pod, patch)[field]).toEqual(value));

  test('takes __proto__ as a plain key', () => {
    const merged = strategicMerge({}, JSON.parse('{"__proto__":{"polluted":true}}'));
    expect([merged.polluted, {}.polluted]).toEqual([undefined, undefined]);
  });
});

test("template defaults lie beneath a template, without another type's body", () => {
  const defaults = { timeout: '1m', container: { image: 'base', args: ['x'] }, script: { image: 'other' } };
  expect(withTemplateDefaults({ name: 'a', container: { image: '', args: ['y'] } }, defaults)).toEqual({
    name: 'a',
    timeout: '1m',
    container: { image: 'base', args: ['y'] },
  });
});

describe('joinSpecs', () => {
  const withParameters = (...parameters) => ({ arguments: { parameters } });

  test('the workflow beats its template, which beats the defaults', () => {
    const joined = joinSpecs(
      { priority: 1 },
      { priority: 2, parallelism: 2 },
      { priority: 3, parallelism: 3, onExit: 'x' },
    );
    expect(joined).toEqual({ priority: 1, parallelism: 2, onExit: 'x' });
  });

  test('a parameter with a value stands whole, and one without inherits', () => {
    const template = withParameters(
      { name: 'a', valueFrom: { configMapKeyRef: { name: 'c', key: 'k' } } },
      { name: 'b', value: 'inherited' },
      { name: 'c', value: 'kept' },
    );
    expect(joinSpecs(withParameters({ name: 'a', value: '' }, { name: 'b' }), template, undefined)).toEqual(
      withParameters({ name: 'a', value: '' }, { name: 'b', value: 'inherited' }, { name: 'c', value: 'kept' }),
    );
  });

  test('hooks are replaced one by one, and suspension is not inherited', () => {
    const template = {
      suspend: true,
      hooks: { exit: { templateRef: { name: 'n', template: 't' } }, up: { template: 'u' } },
    };
    expect(joinSpecs({ hooks: { exit: { template: 'mine' } } }, template, undefined)).toEqual({
      hooks: { exit: { template: 'mine' }, up: { template: 'u' } },
    });
  });
});
