// Attach mode. The status is Argo's controller's to write; we read it, and edit it only as argo-server would.
import { systemClock } from '@/controller/base/clock';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError, ignoreCodes } from '@/lib/model/errors';
import { ANNOTATION, LABEL } from '@/lib/model/labels';
import { podNameOf } from '@/lib/model/names';
import type { RunNode } from '@/lib/model/node';
import type { Stored } from '@/lib/model/objects';
import type { Run, RunPatch } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import type { KubeClient } from '../../kubernetes/client';
import { POD, TASK_RESULT } from '../../kubernetes/pod-kinds';
import {
  checkNodesKnown,
  type DecodedRun,
  leavesStatusUnchanged,
  type OffloadedNodes,
  type RunCodec,
  readArgoStatus,
  send,
  withNodesInline,
  withPatchedHead,
} from '../kubernetes/codec';
import { fitNodes } from '../kubernetes/packing';
import type { Observer } from './observer';
import { isRetry, stepsToRunAgain, withStatusEdit } from './status-edit';

export class ArgoCodec implements RunCodec<undefined> {
  constructor(
    private readonly client: KubeClient,
    private readonly observer: Observer,
    private readonly argo?: OffloadedNodes,
  ) {}

  async read(workflow: Stored<ArgoWorkflow>): Promise<DecodedRun<undefined>> {
    const run = await readArgoStatus(workflow, this.argo);
    this.observer.noteVersion(workflow);
    return { run: this.observer.annotate(run), codecState: undefined };
  }

  create(draft: Run): Promise<DecodedRun<undefined>> {
    const { metadata, spec, nodes } = draft;
    if (nodes.size === 0) return this.put({ metadata, spec });
    // A memoized resubmission: Argo's controller picks up a run with no phase, and keeps the nodes that it finds.
    const { status } = toArgoWorkflow(draft);
    const { [LABEL.completed]: _completed, [LABEL.phase]: _phase, ...labels } = metadata.labels ?? {};
    const reused = Object.entries(status?.nodes ?? {}).map(([id, node]) => [
      id,
      node.phase === 'Pending' ? { ...node, phase: 'Running' } : node,
    ]);
    const { storedTemplates, storedWorkflowTemplateSpec, outputs } = status ?? {};
    const kept = { nodes: Object.fromEntries(reused), storedTemplates, storedWorkflowTemplateSpec, outputs };
    return this.put({ metadata: { ...metadata, labels }, spec, status: kept });
  }

  throttledUntilMs(): number {
    return 0;
  }

  async write(patch: RunPatch): Promise<DecodedRun<undefined>> {
    const stored = await withPatchedHead(this.client, patch);
    if (leavesStatusUnchanged(patch)) return this.put(stored);
    checkNodesKnown(patch.before);
    // Argo's database is never written to, so offloaded nodes go back into the object. That they fit is known first.
    const edited = await fitted(withStatusEdit(await withNodesInline(stored, this.argo), patch, systemClock.now()));
    if (isRetry(patch)) await this.clearSteps(patch.before, stepsToRunAgain(patch));
    return this.put(edited);
  }

  /** Argo overwrites them. */
  async retiredNodes(): Promise<RunNode[]> {
    return [];
  }

  private async put(wanted: ArgoWorkflow): Promise<DecodedRun<undefined>> {
    const workflow = await fitted(wanted);
    return this.read({ ...workflow, ...(await send(this.client, workflow)) });
  }

  private async clearSteps({ metadata }: Run, steps: readonly RunNode[]): Promise<void> {
    const { namespace, name, annotations } = metadata;
    for (const step of steps) {
      await this.client.delete(POD, {
        namespace,
        name: podNameOf(name, step, annotations?.[ANNOTATION.podNameFormat]),
      });
      // argo-server has no right to these, and leaves them to be overwritten.
      await this.client.delete(TASK_RESULT, { namespace, name: step.id }).catch(ignoreCodes('Forbidden'));
    }
  }
}

async function fitted(wanted: ArgoWorkflow): Promise<ArgoWorkflow> {
  const { workflow } = await fitNodes(wanted);
  if (!workflow) throw new HeadwayError('TooLarge', 'the run does not fit in a Workflow object, even compressed');
  return workflow;
}
