import { expect, test, vi } from 'vitest';
import { Mailbox } from './mailbox';

test('holds one value a key for a reader that has fallen behind, and lets go with the signal', async () => {
  const reader = new AbortController();
  const mailbox = new Mailbox(reader.signal);
  const unsubscribe = vi.fn();
  mailbox.closeWith(unsubscribe);
  for (let version = 1; version <= 1000; version += 1) for (const key of ['a', 'b']) mailbox.put(key, key + version);

  const batches = mailbox[Symbol.asyncIterator]();
  expect((await batches.next()).value).toEqual(['a1000', 'b1000']);
  const next = batches.next();
  reader.abort();
  expect((await next).done).toBe(true);
  expect(unsubscribe).toHaveBeenCalledOnce();
});
