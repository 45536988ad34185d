// Cluster mode. Argo's status is written for kubectl and Argo's tools; we ourselves read the journal beside it.

import type { Log } from '@/controller/base/log';
import { inSlices } from '@/controller/base/slices';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { fromArgoHead } from '@/lib/model/from-argo';
import { messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import { keyText, type Stored, type StoredMeta } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { NEW_STATUS, type Run, type RunPatch } from '@/lib/model/run';
import { convertingToArgo, toArgoWorkflow } from '@/lib/model/to-argo';
import type { KubeClient } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { readState, roomForTail, stateBytes, statusChecksum, withoutState, withState } from './annotation';
import { Chunks } from './chunks';
import {
  asAccepted,
  checkNodesKnown,
  type DecodedRun,
  leavesStatusUnchanged,
  OFFLOADED_BY_HEADWAY,
  type OffloadedNodes,
  type RunCodec,
  readArgoStatus,
  send,
  withPatchedHead,
} from './codec';
import { withExternalEdits } from './external-edits';
import { append, emptyJournal, type OpenJournal, readRetired, replay, segmentsOf } from './journal';
import { hasLostStatus, withoutStatus } from './lost-status';
import { type Fitted, fitNodes } from './packing';

/** Encoding Argo's nodes is O(nodes), so beyond this they are left out until the run ends. */
const MAX_NODES_SHOWN_WHILE_OPEN = 5000;
/** A write costs the API server about a millisecond for each 4 kB; we leave it twice as long for others. */
const BYTES_PER_THROTTLE_MS = 2000;
const SMALL_RUN_BYTES = 64 * 1024;
/** With more open steps, one write batches more changes and a delay matters less. */
const THROTTLE_MS_PER_OPEN_NODE = 2;
const FEW_OPEN_NODES = 100;
const MAX_THROTTLE_MS = 1000;

export interface HeadwayState {
  /** Empty if the run was not read from one. */
  readonly journal: OpenJournal;
  readonly isOffloaded: boolean;
  readonly throttledUntilMs: number;
}

export class HeadwayCodec implements RunCodec<HeadwayState> {
  private readonly chunks: Chunks;

  constructor(
    private readonly client: KubeClient,
    private readonly log: Log,
    private readonly argo?: OffloadedNodes,
  ) {
    this.chunks = new Chunks(client);
  }

  async read(workflow: Stored<ArgoWorkflow>, earlier?: DecodedRun<HeadwayState>): Promise<DecodedRun<HeadwayState>> {
    const isOffloaded = workflow.status?.offloadNodeStatusVersion === OFFLOADED_BY_HEADWAY;
    const decoded = (run: Run, journal = emptyJournal()): DecodedRun<HeadwayState> => ({
      run,
      codecState: { journal, isOffloaded, throttledUntilMs: 0 },
    });
    const isLost = hasLostStatus(workflow);
    try {
      const state = workflow.status || isLost ? readState(workflow.metadata) : undefined;
      const start = earlier && { ...earlier.run, journal: earlier.codecState.journal };
      const replayed = state && (await replay(this.chunks, workflow.metadata, state.journal, start));
      if (state && !replayed) {
        await this.checkCurrent(workflow.metadata);
        this.log.warn({ key: keyText(workflow.metadata) }, "a run's WorkflowChunks are missing");
      }
      if (isLost) return decoded(withoutStatus(workflow, replayed), replayed?.journal);
      if (!state || !replayed) return decoded(await readArgoStatus(workflow, this.argo));
      const { status, nodes, journal } = replayed;
      if (state.seal !== statusChecksum(workflow)) {
        return decoded(
          withExternalEdits(replayed, await readArgoStatus(workflow, this.argo)),
          emptyJournal(journal.retired),
        );
      }
      const head = fromArgoHead({ ...workflow, metadata: withoutState(workflow.metadata) });
      return decoded({ ...head, status, nodes }, journal);
    } catch (error) {
      if (hasCode(error, 'Unavailable', 'Conflict', 'Unauthenticated', 'Forbidden')) throw error;
      this.log.warn({ key: keyText(workflow.metadata), error: messageOf(error) }, "a run's own state is damaged");
      return decoded(isLost ? withoutStatus(workflow) : await readArgoStatus(workflow, this.argo));
    }
  }

  async create(draft: Run): Promise<DecodedRun<HeadwayState>> {
    const codecState = { journal: emptyJournal(), isOffloaded: false, throttledUntilMs: 0 };
    if (draft.status === NEW_STATUS && draft.nodes.size === 0 && !draft.frozen.spec && !draft.frozen.templates) {
      const { metadata, spec } = draft;
      return { run: asAccepted(draft, await send(this.client, { metadata, spec })), codecState };
    }
    const created = await this.commit({ after: draft, changedIds: [], retired: [] }, codecState);
    await this.chunks.adopt(created.run.metadata, segmentsOf(created.codecState.journal));
    return created;
  }

  throttledUntilMs(codecState: HeadwayState): number {
    return codecState.throttledUntilMs;
  }

  async write(patch: RunPatch, codecState: HeadwayState): Promise<DecodedRun<HeadwayState>> {
    if (leavesStatusUnchanged(patch)) {
      return {
        run: asAccepted(patch.after, await send(this.client, await withPatchedHead(this.client, patch))),
        codecState,
      };
    }
    checkNodesKnown(patch.before);
    const written = await this.commit(patch, codecState);
    const { journal } = written.codecState;
    const hasChunks = segmentsOf(journal).length + codecState.journal.segments.length > 0;
    // Also when the run ends, to clean up after interrupted writes.
    if (hasChunks && (journal.id !== codecState.journal.id || hasEnded(patch.after.status.phase))) {
      this.cleanUpInBackground(this.chunks.collect(written.run.metadata, segmentsOf(journal)));
    }
    return written;
  }

  retiredNodes({ run, codecState }: DecodedRun<HeadwayState>): Promise<RunNode[]> {
    return readRetired(this.chunks, run.metadata, codecState.journal);
  }

  private async commit(patch: Omit<RunPatch, 'before'>, earlier: HeadwayState): Promise<DecodedRun<HeadwayState>> {
    const { after } = patch;
    const journal = await append(this.chunks, earlier.journal, patch, roomForTail(after.metadata));
    try {
      const { workflow, plainBytes } = await fitWorkflow(after, earlier, stateBytes(journal));
      const exists = after.metadata.uid !== '';
      const accepted = await send(this.client, withState(workflow ?? offloaded(after), journal), exists);
      const codecState = {
        journal,
        isOffloaded: !workflow,
        throttledUntilMs: performance.now() + throttleMsAfter(after, plainBytes),
      };
      return { run: asAccepted(after, accepted), codecState };
    } catch (error) {
      // Without an answer, the write may have been stored and its chunks be in use.
      const known = segmentsOf(earlier.journal);
      const unused = segmentsOf(journal).filter((segment) => !known.includes(segment));
      if (!hasCode(error, 'Unavailable')) this.cleanUpInBackground(this.chunks.remove(after.metadata, unused));
      throw error;
    }
  }

  /** A missing chunk is expected if the run has been written since. */
  private async checkCurrent(metadata: StoredMeta): Promise<void> {
    const current = await this.client.get(WORKFLOW, metadata);
    if (current?.metadata.resourceVersion === metadata.resourceVersion) return;
    throw new HeadwayError('Conflict', `Workflow "${metadata.name}" changed while it was being read`);
  }

  /** Best effort: leftover chunks are garbage-collected with their Workflow. */
  private cleanUpInBackground(work: Promise<void>): void {
    work.catch((error) => this.log.warn({ error: messageOf(error) }, 'unused chunks could not be removed'));
  }
}

function throttleMsAfter({ nodes }: Run, plainBytes: number): number {
  const openCount = nodes.group('open').size;
  const forSize = plainBytes > SMALL_RUN_BYTES ? plainBytes / BYTES_PER_THROTTLE_MS : 0;
  const forOpenNodes = openCount > FEW_OPEN_NODES ? openCount * THROTTLE_MS_PER_OPEN_NODE : 0;
  return Math.min(Math.max(forSize, forOpenNodes), MAX_THROTTLE_MS);
}

async function fitWorkflow(run: Run, { isOffloaded }: HeadwayState, reservedBytes: number): Promise<Fitted> {
  const staysOffloaded = !hasEnded(run.status.phase) && (isOffloaded || run.nodes.size > MAX_NODES_SHOWN_WHILE_OPEN);
  if (staysOffloaded) return { plainBytes: 0 };
  return fitNodes(await inSlices(convertingToArgo(run)), reservedBytes);
}

function offloaded(run: Run): ArgoWorkflow {
  const workflow = toArgoWorkflow(run, { nodes: false });
  return { ...workflow, status: { ...workflow.status, offloadNodeStatusVersion: OFFLOADED_BY_HEADWAY } };
}
