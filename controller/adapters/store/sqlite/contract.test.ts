import { describeStoreContract } from '@/testing/contracts/store';
import { openTestStore } from '@/testing/stores/sqlite';

describeStoreContract('SQLite', async () => ({ store: await openTestStore(), namespace: 'test' }));
