// Tests that hold under any CRDs: a run comes back whole on another replica, whatever its size.
import { randomBytes } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { WORKFLOW } from '@/controller/adapters/kubernetes/kinds';
import { WORKFLOW_CHUNK } from '@/controller/adapters/store/kubernetes/chunks';
import { withNodesUnpacked } from '@/controller/adapters/store/kubernetes/packing';
import type { RunNode } from '@/lib/model/node';
import { patchHead, type RunStatus } from '@/lib/model/run';
import { NodeTree } from '@/lib/model/tree';
import { freshNamespace, POLL_OPTIONS, testCluster } from '@/testing/cluster/cluster';
import { contentOf, openReplica } from './kubernetes';
import { nodePatch, rootNode, SAMPLE_SPEC, SAMPLE_START_MS, startRun, succeeded, taskNode } from './samples';

const sinceMs = SAMPLE_START_MS + 123;
const claim = { locks: [{ kind: 'mutex', namespace: 'ns', name: 'm' }], held: true, sinceMs } as const;
const ending = { phase: 'Failed', message: 'stopping', sinceMs } as const;
const pastWaits = [{ kind: 'slot', scope: 'workflow', limit: 2, sinceMs, endedMs: sinceMs + 1 }] as const;

const RICH_STATUS: RunStatus = { phase: 'Running', startedMs: sinceMs, epoch: 2, halt: 'Deadline', claim, ending };
const RICH_NODE: RunNode = {
  ...taskNode('run', 'a'),
  epoch: 2,
  step: { launchedMs: sinceMs, seen: true, warnings: ['none'] },
  progress: { done: 1, total: 3, atMs: sinceMs },
  outputs: { parameters: [{ name: 'p', value: 'é "x"' }] },
  claim,
  ending,
  pastWaits,
  daemon: true,
  interrupted: true,
  reopened: true,
  restoring: ['b'],
};

/** Nodes whose outputs take this many bytes each, and either compress well or not at all. */
function heavyNodes(count: number, bytes: number, compressible: boolean): RunNode[] {
  return Array.from({ length: count }, (_, index) => ({
    ...taskNode('run', `task-${index}`, index),
    outputs: { result: compressible ? 'x'.repeat(bytes) : randomBytes(bytes * 0.75).toString('base64') },
  }));
}

export function describeRoundTrips(name: string): void {
  describe(`under ${name}`, () => {
    test("all that Argo's form has no place for reaches a running replica, and one that starts later", async () => {
      const namespace = await freshNamespace();
      const [writer, follower] = [await openReplica({ namespace }), await openReplica({ namespace })];
      const patch = nodePatch(await startRun(writer, { namespace, name: 'run' }), [RICH_NODE]);
      const run = await writer.write({ ...patch, after: { ...patch.after, status: RICH_STATUS } });
      await expect.poll(async () => contentOf(await follower.get(run.metadata)), POLL_OPTIONS).toEqual(contentOf(run));
      const restarted = await (await openReplica({ namespace })).get(run.metadata);
      expect(contentOf(restarted)).toEqual(contentOf(run));
      expect(restarted?.metadata).toEqual(run.metadata);
    });

    test.each([
      ['in the object', 50, true, 'nodes'],
      ['compressed over 1 MiB', 300, true, 'compressedNodes'],
      ['offloaded beyond that', 300, false, 'offloadNodeStatusVersion'],
    ])('nodes are kept %s', async (_, count, compressible, field) => {
      const [client, namespace] = [await testCluster(), await freshNamespace()];
      const [writer, follower] = [await openReplica({ namespace }), await openReplica({ namespace })];
      const nodes = heavyNodes(count, 6000, compressible);
      let run = await writer.write(nodePatch(await startRun(writer, { namespace, name: 'run' }), nodes));
      run = await writer.write(nodePatch(run, nodes.slice(0, 20).map(succeeded), nodes.slice(20, 22)));

      const stored = await client.get(WORKFLOW, run.metadata);
      const forms = ['nodes', 'compressedNodes', 'offloadNodeStatusVersion'];
      expect(forms.filter((form) => form in (stored?.status ?? {}))).toEqual([field]);
      const shown = stored && (await withNodesUnpacked(stored)).status?.nodes;
      expect(Object.keys(shown ?? {})).toHaveLength(field.startsWith('offload') ? 0 : run.nodes.size);
      await expect.poll(async () => contentOf(await follower.get(run.metadata)), POLL_OPTIONS).toEqual(contentOf(run));
      const restarted = await openReplica({ namespace });
      expect(contentOf(await restarted.get(run.metadata))).toEqual(contentOf(run));
      expect(await restarted.retiredNodes(run.metadata)).toEqual(nodes.slice(20, 22));
    });

    test('chunks that are no longer pointed to are collected, and the rest are owned by the run', async () => {
      const [client, namespace] = [await testCluster(), await freshNamespace()];
      const [writer, follower] = [await openReplica({ namespace }), await openReplica({ namespace })];
      const nodes = NodeTree.of([rootNode('run'), ...heavyNodes(2, 30_000, false)]);
      let run = await writer.create({ metadata: { namespace, name: 'run' }, spec: SAMPLE_SPEC, nodes });
      const chunks = async (): Promise<(string | undefined)[]> =>
        (await client.list(WORKFLOW_CHUNK, { namespace })).items.map((each) => each.metadata.ownerReferences?.[0]?.uid);
      expect(await chunks()).toEqual([run.metadata.uid]);
      for (let round = 0; round < 12; round++) run = await writer.write(nodePatch(run, heavyNodes(2, 30_000, false)));
      run = await writer.write(patchHead(run, { status: { ...run.status, phase: 'Failed', finishedMs: sinceMs } }));
      await expect.poll(async () => (await chunks()).length, POLL_OPTIONS).toBeLessThan(7);
      await expect.poll(async () => contentOf(await follower.get(run.metadata)), POLL_OPTIONS).toEqual(contentOf(run));
      expect(contentOf(await (await openReplica({ namespace })).get(run.metadata))).toEqual(contentOf(run));
    });
  });
}
