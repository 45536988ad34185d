import { systemClock } from '../loop/clock';
import { describeStoreContract } from '../store/contract';
import { openMemoryStore } from './memory-store';

describeStoreContract("The simulator's store", async () => ({
  store: openMemoryStore(systemClock),
  namespace: 'test',
}));
