import { PassThrough } from 'node:stream';
import { text } from 'node:stream/consumers';
import { expect, test, vi } from 'vitest';
import { IDLE_MS } from '@/controller/ports/artifact-store';
import { ManualClock } from '@/testing/manual-clock';
import { resuming } from './streams';

test('a download fails when the store falls silent', async () => {
  const [clock, source] = [new ManualClock(0), new PassThrough()];
  const after = vi.spyOn(clock, 'after');
  const read = text(resuming(source, vi.fn(), undefined, clock)).catch(({ message }) => message);
  source.write('part');
  await vi.waitFor(() => expect(after).toHaveBeenCalledTimes(2), 60_000);
  await clock.advance(IDLE_MS);
  expect(await read).toBe('the store has stopped sending');
});
