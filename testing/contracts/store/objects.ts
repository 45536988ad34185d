import { describe, expect, test } from 'vitest';
import { CONFIG_MAP, CRON_WORKFLOW, SECRET, WORKFLOW_TEMPLATE } from '@/lib/model/kinds';
import type { ConfigMap, ObjectMeta, Stored } from '@/lib/model/objects';
import { SAMPLE_SPEC } from '../../stores/samples';
import { eventually, expectFailure, type Subject } from '../../stores/subject';

const FINALIZER = 'example.com/hold';

export function describeObjects(subject: () => Subject): void {
  const create = (metadata: ObjectMeta): Promise<Stored<ConfigMap>> => {
    const { store, namespace } = subject();
    return store.objects.create(CONFIG_MAP, { metadata: { namespace, ...metadata }, data: { a: '1' } });
  };
  const read = (name: string): Promise<Stored<ConfigMap> | undefined> =>
    subject().store.objects.get(CONFIG_MAP, { namespace: subject().namespace, name });

  describe('objects', () => {
    test('a created object gets its identity, and can be read at once', async () => {
      const { metadata } = await create({ name: 'one' });
      expect(metadata.creationTimestamp).toMatch(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
      const { uid, resourceVersion } = metadata;
      expect(await read('one')).toMatchObject({ metadata: { uid, resourceVersion }, data: { a: '1' } });
      expect(await read('other')).toBeUndefined();
    });

    test('names are unique, valid, and generated on request', async () => {
      await create({ name: 'one' });
      await expectFailure(create({ name: 'one' }), 'AlreadyExists');
      await expectFailure(create({ name: 'Not_Valid' }), 'Invalid');
      await expectFailure(create({}), 'Invalid');
      await expectFailure(create({ name: 'two', labels: { a: 'not valid' } }), 'Invalid');
      expect((await create({ generateName: 'made-' })).metadata.name).toMatch(/^made-[a-z0-9]{5}$/);
    });

    test('an update from a stale version conflicts; one without a version replaces', async () => {
      const { objects } = subject().store;
      const first = await create({ name: 'one' });
      const second = await objects.update(CONFIG_MAP, { ...first, data: { a: '2' } });
      expect(second.metadata.resourceVersion).not.toBe(first.metadata.resourceVersion);
      await expectFailure(objects.update(CONFIG_MAP, { ...first, data: { a: '3' } }), 'Conflict');
      const metadata = { namespace: subject().namespace, name: 'one' };
      const third = await objects.update(CONFIG_MAP, { metadata, data: { b: '4' } });
      expect([third.metadata.uid, third.data]).toEqual([first.metadata.uid, { b: '4' }]);
      await expectFailure(objects.update(CONFIG_MAP, { metadata: { ...metadata, name: 'other' } }), 'NotFound');
    });

    test('the generation follows the spec, not the labels', async () => {
      const { store, namespace } = subject();
      const metadata = { namespace, name: 'template' };
      const made = await store.objects.create(WORKFLOW_TEMPLATE, { metadata, spec: SAMPLE_SPEC });
      const labels = { a: 'b' };
      const labelled = await store.objects.update(WORKFLOW_TEMPLATE, {
        ...made,
        metadata: { ...made.metadata, labels },
      });
      const edited = await store.objects.update(WORKFLOW_TEMPLATE, {
        ...labelled,
        spec: { ...made.spec, priority: 1 },
      });
      expect([made, labelled, edited].map((each) => each.metadata.generation)).toEqual([1, 1, 2]);
    });

    test('a status is written with a version check', async () => {
      const { store, namespace } = subject();
      const spec = { schedules: ['0 0 1 1 *'], suspend: true, workflowSpec: SAMPLE_SPEC };
      const made = await store.objects.create(CRON_WORKFLOW, { metadata: { namespace, name: 'cron' }, spec });
      const status = { succeeded: 2, failed: 0, phase: 'Active' } as const;
      expect(await store.objects.updateStatus(CRON_WORKFLOW, { ...made, status })).toMatchObject({ spec, status });
      await expectFailure(store.objects.updateStatus(CRON_WORKFLOW, { ...made, status }), 'Conflict');
    });

    test('a list is narrowed by namespace and labels', async () => {
      const { store, namespace } = subject();
      await create({ name: 'red', labels: { colour: 'red' } });
      await create({ name: 'blue', labels: { colour: 'blue' } });
      const names = async (labelSelector: string): Promise<string[]> =>
        (await store.objects.list(CONFIG_MAP, { namespace, labelSelector })).map((each) => each.metadata.name).sort();
      await eventually(async () => expect(await names('colour')).toEqual(['blue', 'red']));
      expect(await names('colour,colour!=red')).toEqual(['blue']);
    });

    test("a Secret's stringData becomes data", async () => {
      const { store, namespace } = subject();
      const secret = { metadata: { namespace, name: 'secret' }, data: { a: 'YQ==' }, stringData: { b: 'é' } };
      const stored = await store.objects.create(SECRET, secret);
      expect([stored.data, stored.stringData]).toEqual([{ a: 'YQ==', b: 'w6k=' }, undefined]);
    });

    test('a finalizer holds a deleted object until it is taken off', async () => {
      const { objects } = subject().store;
      const { metadata } = await create({ name: 'held', finalizers: [FINALIZER] });
      await objects.delete(CONFIG_MAP, metadata);
      const held = await eventually(async () => {
        const object = await read('held');
        if (!object?.metadata.deletionTimestamp) throw new Error('it is not marked as deleted');
        return object;
      });
      await objects.update(CONFIG_MAP, { ...held, metadata: { ...held.metadata, finalizers: [] } });
      await eventually(async () => expect(await read('held')).toBeUndefined());
      await expectFailure(objects.delete(CONFIG_MAP, metadata), 'NotFound');
    });

    test('deletion spares another uid, and passes over finalizers when forced', async () => {
      const { objects } = subject().store;
      const { metadata } = await create({ name: 'held', finalizers: [FINALIZER] });
      await objects.delete(CONFIG_MAP, metadata, { uid: '00000000-0000-4000-8000-000000000000', force: true });
      expect((await read('held'))?.metadata).toEqual(metadata);
      await objects.delete(CONFIG_MAP, metadata, { uid: metadata.uid, force: true });
      await eventually(async () => expect(await read('held')).toBeUndefined());
    });

    test('an object goes with the last of its owners', async () => {
      const { objects } = subject().store;
      const [first, second] = [await create({ name: 'first' }), await create({ name: 'second' })];
      const [byFirst, bySecond] = [first, second].map(({ metadata: { name, uid } }) => [
        { apiVersion: 'v1', kind: 'ConfigMap', name, uid },
      ]);
      await create({ name: 'owned', ownerReferences: byFirst });
      await create({ name: 'shared', ownerReferences: [byFirst ?? [], bySecond ?? []].flat() });
      await objects.delete(CONFIG_MAP, first.metadata);
      await eventually(async () => expect(await read('owned')).toBeUndefined());
      expect(await read('shared')).toBeDefined();
      await objects.delete(CONFIG_MAP, second.metadata);
      await eventually(async () => expect(await read('shared')).toBeUndefined());
    });

    test('a watcher hears where each object ends up', async () => {
      const { store, namespace } = subject();
      const last = new Map<string, string | undefined>();
      const stop = await store.objects.watch(CONFIG_MAP, ({ type, object }) => {
        if (object.metadata.namespace === namespace)
          last.set(object.metadata.name, type === 'put' ? object.data?.a : type);
      });
      const updated = await store.objects.update(CONFIG_MAP, { ...(await create({ name: 'one' })), data: { a: '2' } });
      await eventually(() => expect(last.get('one')).toBe('2'));
      await store.objects.delete(CONFIG_MAP, updated.metadata);
      await eventually(() => expect(last.get('one')).toBe('deleted'));
      stop();
    });
  });
}
