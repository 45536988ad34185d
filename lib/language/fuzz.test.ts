// Whatever goes in, only a result or a LanguageError may come out. The seed is fixed; FUZZ_RUNS searches further.
import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { dependsOf } from './depends';
import { LanguageError } from './errors';
import { evaluate, evaluateText } from './expr';
import { BUILTINS } from './expr/library/builtins';
import { PREDICATE_FUNCTIONS } from './expr/library/predicates';
import { SPRIG } from './expr/library/sprig';
import { readManifests } from './manifests';
import { sprintf } from './printf';
import { scopeOf } from './scope';
import { substitute } from './tags';
import { checkManifests, validateManifest } from './validate';
import { evaluateWhen } from './when';

const RUNS = Number(process.env.FUZZ_RUNS ?? 250);
const VALID = readFileSync(new URL('testdata/workflow.yaml', import.meta.url), 'utf8');
const scope = scopeOf({ 'a.b': 'x', item: { k: [1] } });
const sources = { nowMs: 0, random: () => 0.5 };

const soup = (pieces) => fc.string({ unit: fc.constantFrom(...pieces.split('·')), maxLength: 12 });
const check = (arbitrary, run, numRuns = RUNS) => fc.assert(fc.property(arbitrary, run), { seed: 7, numRuns });

function survives(run) {
  return (input) => {
    try {
      run(input);
    } catch (error) {
      if (!(error instanceof LanguageError)) throw error;
    }
  };
}

const SYNTAX =
  '(·)·[·]·{·}·,·:·;·.·?·?.·??·|·#·"·\'·`·\\· ·1·0x·1e·_·a·item·let ·if ·not ·in ·=·==·<·+·-·**·..·/*·map(·sprig.';

test.each([
  ['expressions', soup(SYNTAX), (source) => evaluate(source, scope, sources)],
  ['conditions', soup(`${SYNTAX}·=~·&&·<<·~·true·'2024-01-01'`), evaluateWhen],
  ['depends', soup('a·b-1·.·Failed·&&·||·!·(·)· ·é'), (depends) => dependsOf({ name: 't', depends }, () => undefined)],
  ['tags', soup('{{·}}·{·}·=·item·.·k·workflow.· ·1'), (text) => substitute(text, scope)],
  ['formats', soup('%·d·f·g·e·c·x·q·.·0·99·999999999·-·#'), (format) => sprintf(format, -1, 0.5, 'a', [1])],
  [
    'JSON paths',
    soup("$·.·..·[·]·*·?(·)·@·k·0·-1·:·,·'·==·length"),
    (path) => evaluate(`jsonpath('{"k":[1,{"k":2}]}', ${JSON.stringify(`$${path}`)})`, scope),
  ],
])('%s', (_, inputs, run) => check(inputs, survives(run), RUNS * 4));

test('every function, with any arguments', () => {
  const names = [
    ...Object.keys(BUILTINS),
    ...PREDICATE_FUNCTIONS.keys(),
    ...Object.keys(SPRIG).map((n) => `sprig.${n}`),
  ];
  const operands = fc.constantFrom(
    ...'0·2·-1·9223372036854775807·-9223372036854775807·0.5·1e308·0/0·nil·true·now()·duration("1h")'.split('·'),
    ...'""·"a b"·"2006"·"(a)|"·"\\ud800"·"1.2.3"·[]·[1,"a"]·[[1,2]]·{}·{a:{b:1}}'.split('·'),
  );
  const calls = fc.tuple(fc.constantFrom(...names), fc.array(operands, { maxLength: 4, size: 'small' }));
  const call = ([name, args]) => evaluateText(`${name}(${args.join()})`, scope, sources);
  check(calls, survives(call), RUNS * 20);
});

test('int arithmetic agrees with 64-bit wrapping', () => {
  const ints = fc.bigInt({ min: -(2n ** 63n) + 1n, max: 2n ** 63n - 1n });
  check(fc.tuple(ints, ints, ints), ([a, b, c]) => {
    expect(evaluateText(`${a} + ${b} * ${c} - ${a}`, scope)).toBe(String(BigInt.asIntN(64, b * c)));
  });
});

test('any text survives quoting, base64, base32 and JSON', () => {
  check(fc.string({ unit: 'grapheme' }), (value) => {
    const source = `fromJSON(toJson(sprig.b32dec(sprig.b32enc(fromBase64(toBase64(${JSON.stringify(value)}))))))`;
    expect(evaluate(source, scope)).toBe(value);
  });
});

test('a damaged file gives only located faults', () => {
  const edit = fc.tuple(
    fc.nat(VALID.length),
    fc.nat(30),
    soup('\n·  ·- ·: ·{·}·[·]·"·&a ·*a·<<: ·!·!!int ·|·#·---\n·...\n·?·%·\0·{{·1'),
  );
  check(fc.array(edit, { minLength: 1, maxLength: 3 }), (edits) => {
    const text = edits.reduce((old, [at, cut, insert]) => old.slice(0, at) + insert + old.slice(at + cut), VALID);
    for (const { position } of checkManifests(readManifests(text), { templates: () => undefined })) {
      expect(position.line).toBeLessThanOrEqual(text.split('\n').length);
      expect(position.column).toBeGreaterThan(0);
    }
  });
});

test('validation takes any value in any place, also in a template that is referred to', () => {
  const [{ value: valid }] = readManifests(VALID).documents;
  const spots = (value) =>
    typeof value === 'object' && value ? Object.keys(value).flatMap((key) => [[value, key], ...spots(value[key])]) : [];
  const edit = fc.tuple(
    fc.nat(),
    fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(undefined, [null], [{}], [[1]])),
    fc.boolean(),
  );
  const user = { kind: 'Workflow', metadata: { name: 'user' }, spec: { workflowTemplateRef: { name: 'any' } } };
  check(fc.array(edit, { minLength: 1, maxLength: 4 }), (edits) => {
    const manifest = structuredClone(valid);
    for (const [choice, value, asDefaults] of edits) {
      const all = spots(manifest);
      const [holder, key] = all[choice % all.length];
      if (asDefaults && holder.name && manifest.spec?.templates)
        manifest.spec.templateDefaults = structuredClone(holder);
      holder[key] = structuredClone(value);
    }
    for (const each of [manifest, user])
      expect(validateManifest(each, { templates: () => manifest })).toBeInstanceOf(Array);
  });
});
