import { expect, onTestFinished, test, vi } from 'vitest';
import { silentLog } from '@/controller/base/log';
import { HeadwayError } from '@/lib/model/errors';
import { ManualClock } from '@/testing/manual-clock';
import { openTestHistory } from '@/testing/stores/history';
import { openTestStore } from '@/testing/stores/sqlite';
import { actingLoops, SideLoops } from './side-loops';

test('a loop that cannot start holds up no other, and starts once it can', async () => {
  const clock = new ManualClock(Date.now());
  const store = await openTestStore({ clock });
  const { allRuns } = await openTestHistory(store);
  const watch = store.objects.watch.bind(store.objects);
  store.objects.watch = () => Promise.reject(new HeadwayError('NotFound', 'there is no such CRD'));
  const options = { clock, log: silentLog };
  const loops = new SideLoops(actingLoops({ mode: 'local', config: {} }, { store, allRuns }, options), options);
  onTestFinished(() => loops.stop());
  await loops.start();
  const advance = (ms) => clock.advance(ms).then(() => vi.dynamicImportSettled());
  await advance(1000);
  expect(Object.keys(loops.depths).sort()).toEqual(['retention', 'ttl']);
  store.objects.watch = watch;
  await advance(10_000);
  expect(Object.keys(loops.depths).sort()).toEqual(['cron', 'retention', 'ttl']);
});
