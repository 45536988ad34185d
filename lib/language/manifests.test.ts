import { describe, expect, test } from 'vitest';
import { readManifests } from './manifests';

const YAML = 'kind: Workflow\nmetadata:\n  name: größe\nspec:\n  source: |\n    a\n    b\n';
const VALUE = { kind: 'Workflow', metadata: { name: 'größe' }, spec: { source: 'a\nb\n' } };
const JSON_TEXT = JSON.stringify(VALUE, null, '\t');

function values(input) {
  const { documents, faults } = readManifests(input);
  expect(faults).toEqual([]);
  return documents.map(({ value }) => value);
}

describe('one manifest, however it was saved', () => {
  test.each([
    ['with a byte order mark', Buffer.from(`\ufeff${YAML}`)],
    ['with CRLF', YAML.replaceAll('\n', '\r\n')],
    ['with CR', YAML.replaceAll('\n', '\r')],
    ['in UTF-16 from PowerShell', Buffer.from(`\ufeff${YAML.replaceAll('\n', '\r\n')}`, 'utf16le')],
    ['in big-endian UTF-16 without a mark', Buffer.from(YAML, 'utf16le').swap16()],
    ['among empty documents and comments', `# a\n---\n--- # b\n${YAML}...\n---\n`],
    ['after a directive', `%YAML 1.1\n---\n${YAML}`],
    ['with fields left empty', `${YAML}  arguments:\nstatus: null\n`],
    ['as JSON', JSON_TEXT],
    ['as a JSON array', `[${JSON_TEXT}]`],
    ['in a List', JSON.stringify({ apiVersion: 'v1', kind: 'List', items: [VALUE] })],
    ['with anchors and merge keys', 'kind: Workflow\nmetadata: {<<: &a {name: größe}}\nspec: {source: "a\\nb\\n"}'],
  ])('%s', (_, input) => expect(values(input)).toEqual([VALUE]));

  test.each([`${YAML}---\n\ufeff${YAML}`, `${JSON_TEXT}\n${JSON_TEXT}\n`])('twice in one file', (input) =>
    expect(values(input)).toEqual([VALUE, VALUE]),
  );
});

test.each([
  ['0644', 420],
  ['0o17', 15],
  ['0x1F', 31],
  ['-1_000', -1000],
  ['089', 89],
  ['1e3', 1000],
  ['yes', true],
  ['Off', false],
  ['"yes"', 'yes'],
  ['!!str 5', '5'],
  ['2024-01-02', '2024-01-02'],
  ['12:30', '12:30'],
  ['1.2.3', '1.2.3'],
  ['12345678901234567890', '12345678901234567890'],
  ['echo {{x}}', 'echo {{x}}'],
])('the scalar %s is %j', (written, value) => expect(values(`a: ${written}`)).toEqual([{ a: value }]));

test('null stays where it is data', () => {
  expect(values('withItems: [{a: null}]')).toEqual([{ withItems: [{ a: null }] }]);
});

test('a repeated key counts once, with a warning', () => {
  expect(readManifests('a: 1\nb: 2\na: 3')).toMatchObject({
    documents: [{ value: { a: 3, b: 2 } }],
    faults: [{ severity: 'warning', position: { line: 3, column: 1 } }],
  });
});

test('finds the line and column of a path, or of its nearest ancestor', () => {
  const text = 'x: 1\n---\nkind: List\nitems:\n  - a: a\n    # note\n    list:\n      - one\n      - {k: 1, "l": 2}\n';
  const [, item] = readManifests(text).documents;
  expect(item.locate(['list', 0])).toEqual({ line: 8, column: 9 });
  expect(item.locate(['list', 1, 'l'])).toEqual({ line: 9, column: 16 });
  expect(item.locate(['list', 7, 'nope'])).toEqual({ line: 7, column: 5 });
});

describe('refusals', () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n');

  test.each([
    ['bad indentation', 'a: 1\n---\nb:\n  c: 1\n d: 2', 'invalid YAML', 5],
    ['a tab', 'a:\n\tb: 1', 'tab', 2],
    ['an unquoted tag', 'a: 1\nvalue: {{inputs.parameters.x}}', 'must be in quotes', 2],
    ['an unquoted tag with more after it', 'a: 1\nwhen: {{x}} == 1', 'must be in quotes', 2],
    ['a Markdown fence', '```yaml\na: 1\n```', 'Markdown fence', 1],
    ['a no-break space', 'a: 1\nb:\u00a02\nc: 3', 'see line 2: this is a no-break space', 3],
    ['a comment from another language', '// about\n{\n  "a": 1\n}', "starts with '#'", 3],
    ['Latin-1', Buffer.from('a: 1\nb: größe', 'latin1'), 'save the file as UTF-8', 2],
    ['aliases that multiply', `a0: &a0 x\n${doubling}`, 'aliases expanded', 1],
    ['an alias inside itself', 'a: &a [*a]', 'nested', 1],
    ['deep nesting', '['.repeat(100_000), 'nested more than 100 levels', 1],
    ['a huge file', ' '.repeat(16_000_001), '16 MB', 1],
  ])('%s', (_, input, message, line) => {
    const fault = { severity: 'error', message: expect.stringContaining(message), position: { line } };
    expect(readManifests(input).faults).toMatchObject([fault]);
  });

  test('a broken document does not hide the next', () => {
    expect(readManifests('a: [\n---\nb: 1').documents).toMatchObject([{ value: { b: 1 } }]);
  });
});

test.each([
  ['documents', '---\na: 1\n'.repeat(900_000), 'the file has more than 10000 documents'],
  ['lines', `${'\n'.repeat(15_000_000)}a: [`, 'the file has more than 2000000 lines'],
  ['values', `[${'1,'.repeat(7_000_000)}1]`, 'the file has more than 500000 values'],
])('a file of too many %s is refused before they are all built', (_, text, message) => {
  expect(readManifests(text)).toMatchObject({ documents: [], faults: [{ message }] });
});
