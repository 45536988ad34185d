import { describe, expect, it } from 'vitest';
import { pathForArgoList, prefilledParameters } from './argo-links';
import { completeQuery, completionSource } from './complete';
import { parseQuery } from './parse';
import { termText, withTerm } from './terms';

const NOW_MS = Date.UTC(2026, 2, 1);

describe('parseQuery', () => {
  it('reads every kind of term', () => {
    const query =
      'phase:Failed,error namespace:ml template:etl cron:night label:team=data param.region=eu name:etl-* since:2h disk full';
    expect(parseQuery(query, NOW_MS)).toEqual({
      problems: [],
      filter: {
        phases: ['Failed', 'Error'],
        namespaces: ['ml'],
        templates: ['etl'],
        labelSelector: 'team=data,workflows.argoproj.io/cron-workflow in (night)',
        parameters: { region: 'eu' },
        namePrefix: 'etl-',
        activeAfterMs: NOW_MS - 7_200_000,
        text: 'disk full',
      },
    });
  });

  it.each(['two words', 'say "hi"', 'back\\ slash', 'a=b:c'])('gives back the value %s as it was written', (value) => {
    expect(parseQuery(termText('param.x', value), NOW_MS).filter).toEqual({ parameters: { x: value } });
  });

  it('takes URLs and quoted colons as text', () => {
    expect(parseQuery('s3://bucket "main:"', NOW_MS)).toEqual({ filter: { text: 's3://bucket main:' }, problems: [] });
  });

  it.each([
    ['phase:faild', 'not a phase'],
    ['phase:', 'needs a value'],
    ['namespace:,', 'needs a value'],
    ['stage:one', 'no filter “stage:”'],
    ['duration:10m', 'not a bound'],
    ['sort:size', 'cannot be sorted'],
    ['since:soon', 'neither an age'],
    ['before:2026-13-45', 'neither an age'],
    ['label:"a in ("', 'a in ('],
  ])('names what is wrong with %s', (query, problem) => {
    expect(parseQuery(query, NOW_MS)).toEqual({ filter: {}, problems: [expect.stringContaining(problem)] });
  });
});

it('replaces one term and leaves the rest as typed', () => {
  expect(withTerm('phase:failed "a b" phase:error', 'phase', 'running')).toBe('"a b" phase:running');
  expect(withTerm('phase:failed x', 'phase', undefined)).toBe('x');
});

it('reads an order, bounds on the duration, and several templates', () => {
  expect(parseQuery('sort:-duration duration:>1m duration:<2m template:a,cluster/b template:c', 5)).toEqual({
    problems: [],
    order: { by: 'duration', descending: true },
    filter: { duration: { overMs: 60_000, underMs: 120_000, nowMs: 5 }, templates: ['a', 'cluster/b', 'c'] },
  });
});

it('completes keys, then values', () => {
  const queries = (query, stored = []) => completeQuery(query, stored).map((each) => each.query);
  expect(queries('x ')).toContain('x phase:');
  expect(queries('x phase:f')).toEqual(['x phase:failed ']);
  expect(completionSource('param.r')).toEqual({ facet: 'parameter', search: 'r' });
  expect(queries('param.r', ['region=eu west'])).toEqual(['param.region="eu west" ']);
  expect(queries('phase:failed')).toEqual([]);
});

describe("Argo's links", () => {
  it('become a query', () => {
    const path = pathForArgoList(new URLSearchParams('phase=Failed&phase=Error&label=team%3Ddata&limit=50'), 'ml');
    expect(new URL(path, 'http://x').searchParams.get('q')).toBe('namespace:ml phase:failed,error label:team=data');
  });

  it('lead to the submit form with its values', () => {
    const search = new URLSearchParams('sidePanel=submit-new-workflow&template=etl&parameters[region]=eu');
    const url = new URL(pathForArgoList(search, 'ml'), 'http://x');
    expect([url.pathname, url.searchParams.get('template'), url.searchParams.get('namespace')]).toEqual([
      '/submit',
      'etl',
      'ml',
    ]);
    expect(prefilledParameters(url.searchParams)).toEqual({ region: 'eu' });
  });
});

it.each(['name:a name:b', 'since:1h since:2h', 'param.x=1 param.x=2'])('%s is not cut down silently', (query) => {
  expect(parseQuery(query, 0).problems).toEqual([expect.stringContaining('only once')]);
});
