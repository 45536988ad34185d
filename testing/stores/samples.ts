import type { RunStore } from '@/controller/ports/store';
import type { WorkflowSpec } from '@/lib/model/manifest';
import { nodeIdOf } from '@/lib/model/names';
import { type RunNode, TOP } from '@/lib/model/node';
import type { ObjectMeta } from '@/lib/model/objects';
import type { FinalRunPhase } from '@/lib/model/phases';
import { patchHead, type Run, type RunPatch } from '@/lib/model/run';

export const SAMPLE_START_MS = Date.UTC(2030, 0, 1);

export const SAMPLE_SPEC: WorkflowSpec = {
  entrypoint: 'main',
  templates: [
    { name: 'main', dag: { tasks: ['a', 'b'].map((name) => ({ name, template: 'say' })) } },
    { name: 'say', container: { image: 'busybox', command: ['true'] } },
  ],
};

const RUNNING = { role: 'child', epoch: 0, phase: 'Running', startedMs: SAMPLE_START_MS } as const;

export function rootNode(workflow: string): RunNode {
  const names = { id: workflow, name: workflow, displayName: workflow, templateName: 'main' };
  const waits = [{ kind: 'children', sinceMs: SAMPLE_START_MS }] as const;
  return { ...RUNNING, ...names, type: 'DAG', parentId: TOP, index: 0, waits };
}

export function taskNode(workflow: string, call: string, index = 0): RunNode {
  const name = `${workflow}.${call}`;
  const names = { id: nodeIdOf(workflow, name), name, displayName: call, call, templateName: 'say' };
  const waits = [{ kind: 'step', state: 'running', sinceMs: SAMPLE_START_MS }] as const;
  return { ...RUNNING, ...names, type: 'Pod', parentId: workflow, boundaryId: workflow, index, waits };
}

export function succeeded(node: RunNode): RunNode {
  return { ...node, phase: 'Succeeded', waits: undefined, finishedMs: SAMPLE_START_MS + 1000 };
}

export function nodePatch(before: Run, changed: readonly RunNode[], retired: readonly RunNode[] = []): RunPatch {
  const nodes = before.nodes.apply(
    changed,
    retired.map(({ id }) => id),
  );
  const status = { ...before.status, phase: 'Running', startedMs: SAMPLE_START_MS } as const;
  return { before, after: { ...before, status, nodes }, changedIds: changed.map(({ id }) => id), retired };
}

/** A run whose DAG has the tasks `a` and `b`, both running. */
export async function startRun(runs: RunStore, metadata: ObjectMeta, spec = SAMPLE_SPEC): Promise<Run> {
  const run = await runs.create({ metadata, spec });
  const { name } = run.metadata;
  return runs.write(nodePatch(run, [rootNode(name), taskNode(name, 'a'), taskNode(name, 'b', 1)]));
}

export function endRun(runs: RunStore, run: Run, phase: FinalRunPhase, finishedMs = SAMPLE_START_MS): Promise<Run> {
  return runs.write(patchHead(run, { status: { ...run.status, phase, startedMs: SAMPLE_START_MS, finishedMs } }));
}
