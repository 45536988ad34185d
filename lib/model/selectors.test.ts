import { expect, test } from 'vitest';
import { matchesSelector, parseSelector } from './selectors';

const labels = { team: 'data', 'example.com/size': '10', empty: '' };

test.each([
  ['', true],
  ['team=data', true],
  [' team == data , empty ', true],
  ['team=dat', false],
  ['team!=web', true],
  ['other!=web', true],
  ['team in (web, data),!other', true],
  ['team in(web)', false],
  ['team notin (web,data)', false],
  ['empty=', true],
  ['other=', false],
  ['!team', false],
  ['constructor', false],
  ['example.com/size>9', true],
  ['example.com/size<10', false],
  ['team>1', false],
])('%j gives %s', (selector, matches) => {
  expect(matchesSelector(labels, parseSelector(selector))).toBe(matches);
});

test.each(['a=b,', '=b', 'a in b', 'a in (b', 'a b', 'a=b c', 'a>b', '!a=b', 'A/b', 'a=(b)'])(
  '%j is refused',
  (text) => {
    expect(() => parseSelector(text)).toThrow(/in the label selector/);
  },
);
