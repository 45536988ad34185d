import { systemClock } from '@/controller/base/clock';
import { describeStoreContract } from '../contracts/store';
import { openMemoryStore } from './memory-store';

describeStoreContract("The simulator's store", async () => ({
  store: openMemoryStore(systemClock),
  namespace: 'test',
}));
