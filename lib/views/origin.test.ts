import { expect, test } from 'vitest';
import { LABEL } from '../model/labels';
import { personIn } from './origin';

test("a person is shown by their address or user name, before the provider's id for them", () => {
  const id = { [LABEL.creator]: 'CiQwOGE4' };
  const named = { ...id, [LABEL.creatorUsername]: 'al' };
  const all = { ...named, [LABEL.creatorEmail]: 'ada.at.example.com' };
  expect([id, named, all].map((labels) => personIn(labels, 'creator'))).toEqual(['CiQwOGE4', 'al', 'ada@example.com']);
  expect(personIn(all, 'actor')).toBeUndefined();
});
