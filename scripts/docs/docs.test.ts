import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { configTables } from './config';
import { brokenLinks, brokenTopics } from './links';
import { fillTables, table } from './tables';

describe('a page with generated tables', () => {
  const page = 'before\n<!-- generated: flags -->\nstale\n<!-- end -->\nafter';

  test('keeps its own text, and gets the table anew', () => {
    const flags = table(['Option'], [['a|b costs $1']]);
    expect(fillTables(page, { flags }, 'cli.md')).toBe(
      page.replace('stale', () => '| Option |\n|---|\n| a\\|b costs $1 |\n'),
    );
  });

  test('must have a place for each table, and a table for each place', () => {
    expect(() => fillTables(page, { flags: '', more: '' }, 'cli.md')).toThrow(
      'cli.md needs the lines <!-- generated: more',
    );
    expect(() => fillTables(page, {}, 'cli.md')).toThrow('has a place for "flags"');
  });
});

test('each setting must be explained once, and nothing else may be', () => {
  const explain = () => configTables({ a: { parallelism: '', gone: '' }, b: { parallelism: '' } });
  expect(explain).toThrow('sso.rbac.enabled is not explained');
  expect(explain).toThrow('gone is not a setting');
  expect(explain).toThrow('parallelism is explained twice');
});

test('links to missing files, headings and pictures are found', () => {
  const file = join('scripts', 'docs', 'testdata', 'links.md');
  expect(brokenLinks(file).map((fault) => /links to (\S+),/.exec(fault)[1])).toEqual(['gone.md', '#gone', 'gone.png']);
  expect(brokenTopics({ a: { target: 'cli#run' }, b: { target: 'cli#gone' } })).toEqual([
    'The dashboard links to cli#gone, but docs/cli.md has no heading #gone',
  ]);
});
