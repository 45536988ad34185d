import { describe, expect, test } from 'vitest';
import { UnsupportedError } from '../errors';
import { scopeOf } from '../scope';
import { substituteDeep } from '../tags';
import { evaluate, evaluateCondition } from '.';

const scope = scopeOf({
  'inputs.parameters': '[{"name":"my-n","value":"2"}]',
  'inputs.parameters.my-n': '2',
  'workflow.labels.app.kubernetes.io/name': 'shop',
  'steps.a.outputs.result': 'heads',
  'steps.a.outputs.artifacts.out': { name: 'out', s3: { key: 'k' } },
  'cronworkflow.lastScheduledTime': '1970-01-01T00:00:00Z',
  'workflow.creationTimestamp': '2024-03-01T10:00:00Z',
  item: { n: 1, list: [1] },
  retries: 2,
  payload: { users: [{ name: 'ada' }] },
});
const run = (source) => evaluate(source, scope, { nowMs: 600_000, random: () => 0.5 });

describe('variables', () => {
  test.each([
    ["asInt(inputs.parameters['my-n']) * 2", 4],
    ['inputs.parameters', { 'my-n': '2' }],
    ["inputs.parameters['my-' + 'n']", '2'],
    ['inputs.parameters.missing', null],
    ["'app.kubernetes.io/name' in workflow.labels", true],
    ['keys(steps.a.outputs)', ['artifacts', 'result']],
    ['steps.a.outputs.artifacts.out', { name: 'out', s3: { key: 'k' } }],
    ['steps.b?.outputs.result', null],
    ['steps.b.outputs.result ?? steps.c.id ?? 1', 1],
    ['[item.n, item.list, retries]', ['1', '[1]', '2']],
    ['payload.users[0].name', 'ada'],
    ['$env["retries"]', '2'],
    ['(now() - cronworkflow.lastScheduledTime).Seconds()', 600],
    ["sprig.date('2006-01', workflow.creationTimestamp)", '2024-03'],
    ['sprig.uuidv4()', '88888888-8888-4888-a888-888888888888'],
    ['[payload.constructor, {}.__proto__, {}["toString"]]', [null, null, null]],
  ])('%s', (source, value) => expect(run(source)).toEqual(value));

  test('reads one value without listing its neighbours', () => {
    const lazy = { value: (name) => scope.value(name), names: () => expect.unreachable() };
    expect(evaluate('steps.a.outputs.result', lazy)).toBe('heads');
  });
});

describe('errors', () => {
  test.each([
    ['nope', "unknown variable 'nope'"],
    ['retries > 1', 'asInt() turns text into a number'],
    ['asint("1")', "did you mean 'asInt'?"],
    ['b64enc("a")', "did you mean 'sprig.b64enc'?"],
    ['sprig.bcrypt("a")', 'does not support sprig.bcrypt()'],
    ['upper(1)', 'upper(): expected a string but got int'],
    ['# > 1', 'outside a predicate'],
    ['"a" matches "("', 'not a regular expression'],
    ['now().constructor()', 'has no method'],
    [`jsonpath('[1]', '$[?(jsonpath("[1]", "$[0]") == 1)].x[')`, 'never closed'],
  ])('%s', (source, message) => expect(() => run(source)).toThrow(message));

  test('a condition must be a bool', () => {
    expect(() => evaluateCondition('retries', scope)).toThrow('true or false');
  });

  test('has no clock or randomness of its own', () => {
    expect(() => evaluate('now()', scope)).toThrow('not available');
    expect(() => evaluate('sprig.randAlpha(1)', scope)).toThrow('not available');
  });

  test("a path's filter cannot read variables", () => {
    expect(run(`jsonpath('[1]', '$[?(retries == "2")]')`)).toEqual([]);
  });
});

describe('limits', () => {
  test.each([
    ['a long range', '1..1000000000', 'limit'],
    ['nested loops', 'let r = 1..5000; count(r, any(r, # < 0))', 'steps'],
    ['a text that doubles', 'reduce(1..60, #acc + #acc, "x")', 'limit'],
    ['a list that doubles', 'reduce(1..60, [#acc, #acc], 1)', 'limit'],
    ['a list that deepens', 'reduce(1..5000, [#acc], 1)', 'nested'],
    ['repeat', 'repeat("abc", 9000000000)', 'limit'],
    ['replace', 'let s = repeat("a", 100000); replace(s, "a", s)', 'limit'],
    ['join', 'let s = repeat("a", 100000); join(split(s, ""), s)', 'limit'],
    ['a replacement', 'let s = repeat("a", 100000); sprig.regexReplaceAll("^.*", s, repeat("$0", 50000))', 'limit'],
    ['a pattern of many repetitions', '"a" matches repeat("a{1000}", 30)', 'limit'],
    ['brackets', `${'('.repeat(251)}1`, 'levels deep'],
    ['a chain of operators', `1${'+1'.repeat(501)}`, 'levels deep'],
    ['too many tokens', `[${'1,'.repeat(25_000)}]`, '50000 names'],
    ['matches that each read to the end', 'sprig.regexFindAll("a*b|a", repeat("a", 10000), -1)', 'steps'],
    ['the same on a longer text', 'sprig.regexFindAll("a*b|a", repeat("a", 200000), -1)', 'steps'],
    ['a search with many threads', 'repeat("a", 100000) matches "[a-z]{500}[0-9]"', 'steps'],
    ['an anchored search of a huge text', 'repeat("a", 5000000) matches "^a*$"', 'steps'],
    ['a pattern of many wide ranges', String.raw`"a" matches "(?i)" + repeat("[\\x{100}-\\x{1e000}]", 100)`, 'steps'],
    ['comparing each with each', `sprig.without(1..100000, ${'0,'.repeat(100)})`, 'steps'],
    ['a long part that almost matches', 'let a = repeat("a", 9000); repeat(a, 100) contains a + "b" + a', 'steps'],
    ['a search backwards', 'lastIndexOf(repeat("a", 1000000), repeat("a", 9000) + "b")', 'steps'],
    ['a large key', 'let r = 1..20000; let m = {}; map(r, m[r])', 'steps'],
    ['the length of a long text', 'let s = repeat("😀", 100000); map(1..1000, len(s))', 'steps'],
    ['many small values in JSON', 'fromJSON("[" + repeat("[],", 500000) + "1]")', 'steps'],
    ['many slices of a long list', 'let r = 1..20000; all(r, len(r[1:]) > 0)', 'steps'],
    ['much JSON that differs', 'let s = toJSON(1..20000); all(1..100, len(fromJSON(s + repeat(" ", #))) > 0)', 'steps'],
    ['many dates', 'map(1..100000, now().In("Asia/Tokyo").Format("2006"))', 'steps'],
    ['a filter that always fails', `jsonpath("[" + repeat("1,", 1000) + "1]", "$[?(nothing(@))]")`, 'steps'],
    ['deep JSON', 'fromJSON(repeat("[", 5000) + repeat("]", 5000))', 'nested'],
  ])('refuses %s', (_, source, message) => {
    expect(() => run(source)).toThrow(message);
    // Any other error would leave the tag in the step as text.
    expect(() => run(source)).toThrow(UnsupportedError);
  });

  test.each([
    ['(', ')'],
    ['abs(', ')'],
    ['sum([1], ', ')'],
  ])('takes 250 of %s', (open, close) => expect(run(`${open.repeat(249)}(1)${close.repeat(249)}`)).toBe(1));

  test('takes 500 operators in a row', () => expect(run(`1${'+1'.repeat(500)}`)).toBe(501));

  test('counts the same work whether or not its caches are warm', () => {
    const meters = [{ steps: 0 }, { steps: 0 }];
    for (const meter of meters)
      evaluate('sprig.regexReplaceAll("(n)ew+", jsonpath(`["new"]`, "$[0]"), "$1")', scope, { meter });
    expect(meters[0].steps).toBeGreaterThan(0);
    expect(meters[1]).toEqual(meters[0]);
  });

  test('a pattern that would stall a backtracking engine is answered', () => {
    expect(run('repeat("a", 5000) + "!" matches "^(a+)+$"')).toBe(false);
  });

  describe('with a result of 256 KiB', () => {
    const files = Array.from({ length: 4500 }, (_, id) => ({ id, name: `file-${id}`, size: id, tags: ['a', 'b'] }));
    const large = scopeOf({ 'inputs.parameters.files': JSON.stringify(files) });

    test.each([
      (index) => `jsonpath(inputs.parameters.files, '$[${index}].name')`,
      (index) => `fromJSON(inputs.parameters.files)[${index}].name`,
      (index) => `sprig.fromJson(inputs.parameters.files)[${index}].name`,
      (index) => `sprig.mustFromJson(inputs.parameters.files)[${index}].name`,
    ])('each of 50 tags in a template can read a field of it (%#)', (source) => {
      const tags = Array.from({ length: 50 }, (_, index) => `{{=${source(index)}}}`);
      expect(substituteDeep(tags, large)).toEqual(files.slice(0, 50).map(({ name }) => name));
    });

    test('it can be cut into batches', () => {
      const source = 'let all = fromJSON(inputs.parameters.files); map(0..449, all[# * 10:# * 10 + 10])';
      expect(evaluate(source, large).flat()).toEqual(files);
    });
  });

  test('leaves room for real work', () => {
    expect(run('1..30000 | map({{id: #, name: "item-" + string(#)}}) | filter(.id % 2 == 0) | len()')).toBe(15_000);
    const result = 'repeat("a line of a log, with id=1234 in it\\n", 7000)';
    expect(run(`len(sprig.regexFindAll("id=[0-9]+", ${result}, -1))`)).toBe(7000);
    expect(run(`${result} matches "(?i)error|fail(ed|ure)"`)).toBe(false);
  });
});
