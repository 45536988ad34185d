import { describe, expect, test } from 'vitest';
import { ARGO_API_VERSION, CRON_WORKFLOW } from '@/lib/model/kinds';
import type { ObjectMeta } from '@/lib/model/objects';
import { patchHead, type Run } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { endRun, nodePatch, SAMPLE_SPEC, startRun, succeeded, taskNode } from '../../stores/samples';
import { eventually, expectFailure, type Subject } from '../../stores/subject';

function phasesOf(nodes: NodeTree | undefined): Record<string, string> {
  return Object.fromEntries([...(nodes?.all() ?? [])].map((node) => [node.displayName, node.phase]));
}

export function describeRuns(subject: () => Subject): void {
  const start = (metadata: ObjectMeta = { name: 'run' }): Promise<Run> =>
    startRun(subject().store.runs, { namespace: subject().namespace, ...metadata });
  const a = taskNode('run', 'a');
  const b = taskNode('run', 'b', 1);

  describe('runs', () => {
    test('a new run is Pending, has no nodes, and holds its name', async () => {
      const { store, namespace } = subject();
      const run = await store.runs.create({ metadata: { namespace, generateName: 'run-' }, spec: SAMPLE_SPEC });
      const { name } = run.metadata;
      expect(name).toMatch(/^run-[a-z0-9]{5}$/);
      expect([run.status.phase, run.nodes.size]).toEqual(['Pending', 0]);
      expect((await store.runs.get({ namespace, name }))?.spec).toEqual(SAMPLE_SPEC);
      await expectFailure(store.runs.create({ metadata: { namespace, name }, spec: SAMPLE_SPEC }), 'AlreadyExists');
    });

    test("a write is read back at once, under a new version and with the writer's own tree", async () => {
      const { runs } = subject().store;
      const before = await start();
      const patch = nodePatch(before, [succeeded(a)]);
      const after = await runs.write(patch);
      expect(after.nodes).toBe(patch.after.nodes);
      expect(after.metadata.resourceVersion).not.toBe(before.metadata.resourceVersion);
      const read = await runs.get(before.metadata);
      expect(read?.metadata.resourceVersion).toBe(after.metadata.resourceVersion);
      expect(phasesOf(read?.nodes)).toEqual({ run: 'Running', a: 'Succeeded', b: 'Running' });
    });

    test('a write from a stale run conflicts and changes nothing', async () => {
      const { runs } = subject().store;
      const before = await start();
      await runs.write(patchHead(before, { spec: { ...before.spec, suspend: true } }));
      await expectFailure(runs.write(nodePatch(before, [succeeded(a)])), 'Conflict');
      const read = await runs.get(before.metadata);
      expect([read?.spec.suspend, phasesOf(read?.nodes).a]).toEqual([true, 'Running']);
    });

    test('a write to a deleted run reaches neither it nor its namesake', async () => {
      const { runs } = subject().store;
      const old = await start();
      await runs.delete(old.metadata, { force: true });
      await eventually(async () => expect(await runs.get(old.metadata)).toBeUndefined());
      const refused = { code: expect.stringMatching(/^(NotFound|Conflict)$/) };
      await expect(runs.write(nodePatch(old, [succeeded(a)]))).rejects.toMatchObject(refused);
      await start();
      await expect(runs.write(nodePatch(old, [succeeded(a)]))).rejects.toMatchObject(refused);
      expect(phasesOf((await runs.get(old.metadata))?.nodes).a).toBe('Running');
    });

    test('retired nodes are kept, oldest first', async () => {
      const { runs } = subject().store;
      const replaced = await runs.write(nodePatch(await start(), [{ ...a, epoch: 1 }], [a]));
      const after = await runs.write(nodePatch(replaced, [], [b]));
      expect([after.nodes.get(a.id)?.epoch, after.nodes.get(b.id)]).toEqual([1, undefined]);
      expect(await runs.retiredNodes(after.metadata)).toEqual([a, b]);
    });

    test("a watcher can rebuild a run's nodes from the events", async () => {
      const { store, namespace } = subject();
      let mirror: NodeTree | undefined;
      const stop = store.runs.watch((event) => {
        if (event.run.metadata.namespace !== namespace) return;
        if (event.type === 'changed') mirror = mirror?.apply(event.run.nodes.pick(event.changedIds), event.removedIds);
        else mirror = event.type === 'created' ? NodeTree.of(event.run.nodes.all()) : undefined;
      });
      const run = await store.runs.write(nodePatch(await start(), [succeeded(a)], [b]));
      await eventually(() => expect(phasesOf(mirror)).toEqual({ run: 'Running', a: 'Succeeded' }));
      await store.runs.delete(run.metadata, { force: true });
      await eventually(() => expect(mirror).toBeUndefined());
      stop();
    });

    test('the open runs are those that have not ended', async () => {
      const { store, namespace } = subject();
      await start({ name: 'open' });
      await endRun(store.runs, await start({ name: 'ended' }), 'Succeeded');
      const keys = (await store.runs.openKeys()).filter((key) => key.namespace === namespace);
      expect(keys.map(({ name }) => name)).toEqual(['open']);
    });

    test('a finalizer holds a deleted run until it is taken off', async () => {
      const { runs } = subject().store;
      const { metadata } = await start({ name: 'run', finalizers: ['example.com/hold'] });
      await runs.delete(metadata);
      const held = await eventually(async () => {
        const run = await runs.get(metadata);
        if (!run?.metadata.deletionTimestamp) throw new Error('it is not marked as deleted');
        return run;
      });
      await runs.write(patchHead(held, { metadata: { ...held.metadata, finalizers: [] } }));
      await eventually(async () => expect(await runs.get(metadata)).toBeUndefined());
      await expectFailure(runs.delete(metadata), 'NotFound');
    });

    test('a deletion that is meant for an ended run leaves an open one', async () => {
      const { runs } = subject().store;
      const open = await start();
      await runs.delete(open.metadata, { onlyIfEnded: true });
      await endRun(runs, open, 'Failed');
      await runs.delete(open.metadata, { onlyIfEnded: true });
      expect(await runs.get(open.metadata)).toBeUndefined();
    });

    test('a run goes with the CronWorkflow that owns it', async () => {
      const { store, namespace } = subject();
      const spec = { schedules: ['0 0 1 1 *'], suspend: true, workflowSpec: SAMPLE_SPEC };
      const cron = await store.objects.create(CRON_WORKFLOW, { metadata: { namespace, name: 'cron' }, spec });
      const owner = { apiVersion: ARGO_API_VERSION, kind: 'CronWorkflow', name: 'cron', uid: cron.metadata.uid };
      const { metadata } = await start({ name: 'run', ownerReferences: [owner] });
      await store.objects.delete(CRON_WORKFLOW, cron.metadata);
      await eventually(async () => expect(await store.runs.get(metadata)).toBeUndefined());
    });
  });
}
