import { describeStoreContract } from '../contract';
import { openTestStore } from './testing';

describeStoreContract('SQLite', async () => ({ store: await openTestStore(), namespace: 'test' }));
