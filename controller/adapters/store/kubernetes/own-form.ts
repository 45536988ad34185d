// Cluster mode. Argo's status is written for kubectl and Argo's tools; we ourselves read the journal beside it.

import type { Log } from '@/controller/base/log';
import type { ArgoWorkflow } from '@/lib/model/argo-status';
import { HeadwayError, hasCode } from '@/lib/model/errors';
import { fromArgoHead } from '@/lib/model/from-argo';
import { messageOf } from '@/lib/model/json';
import type { RunNode } from '@/lib/model/node';
import { keyText, type Stored, type StoredMeta } from '@/lib/model/objects';
import { hasEnded } from '@/lib/model/phases';
import { NEW_STATUS, type Run, type RunPatch } from '@/lib/model/run';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import type { KubeClient } from '../../kubernetes/client';
import { WORKFLOW } from '../../kubernetes/kinds';
import { readState, roomForTail, sealOf, stateBytes, withoutState, withState } from './annotation';
import { Chunks } from './chunks';
import { withForeignEdits } from './foreign-edits';
import {
  asAccepted,
  checkNodesKnown,
  type DecodedRun,
  leavesStatus,
  OFFLOADED_BY_HEADWAY,
  type RunForm,
  readArgoStatus,
  send,
  withPatchedHead,
} from './form';
import { append, emptyJournal, type OpenJournal, readRetired, replay, segmentsOf } from './journal';
import { type Fitted, fitNodes } from './packing';

/** Argo's form of the nodes costs by the size of the run, so beyond this it is left out until the run ends. */
const MAX_NODES_SHOWN_WHILE_OPEN = 5000;
/** A write costs the API server about a millisecond for each 4 kB; we leave it twice as long for others. */
const BYTES_PER_MS_OF_REST = 2000;
const SMALL_RUN_BYTES = 64 * 1024;
/** The more steps are under way, the more changes one write can take in, and the less any of them is waited for. */
const REST_MS_PER_OPEN_NODE = 2;
const FEW_OPEN_NODES = 100;
const MAX_REST_MS = 1000;

export interface OwnMemo {
  /** Empty if the run was not read from one. */
  readonly journal: OpenJournal;
  readonly isOffloaded: boolean;
  readonly restsUntilMs: number;
}

export class OwnForm implements RunForm<OwnMemo> {
  private readonly chunks: Chunks;

  constructor(
    private readonly client: KubeClient,
    private readonly log: Log,
  ) {
    this.chunks = new Chunks(client);
  }

  async read(workflow: Stored<ArgoWorkflow>, earlier?: DecodedRun<OwnMemo>): Promise<DecodedRun<OwnMemo>> {
    const isOffloaded = workflow.status?.offloadNodeStatusVersion === OFFLOADED_BY_HEADWAY;
    const reading = (run: Run, journal = emptyJournal()): DecodedRun<OwnMemo> => ({
      run,
      memo: { journal, isOffloaded, restsUntilMs: 0 },
    });
    try {
      const state = workflow.status ? readState(workflow.metadata) : undefined;
      const start = earlier && { ...earlier.run, journal: earlier.memo.journal };
      const replayed = state && (await replay(this.chunks, workflow.metadata, state.journal, start));
      if (state && !replayed) await this.checkCurrent(workflow.metadata);
      if (!state || !replayed) return reading(await readArgoStatus(workflow));
      const { status, nodes, journal } = replayed;
      if (state.seal !== sealOf(workflow)) {
        return reading(withForeignEdits(replayed, await readArgoStatus(workflow)), emptyJournal(journal.retired));
      }
      const head = fromArgoHead({ ...workflow, metadata: withoutState(workflow.metadata) });
      return reading({ ...head, status, nodes }, journal);
    } catch (error) {
      if (hasCode(error, 'Unavailable', 'Conflict', 'Unauthenticated', 'Forbidden')) throw error;
      this.log.warn({ key: keyText(workflow.metadata), error: messageOf(error) }, "a run's own state is damaged");
      return reading(await readArgoStatus(workflow));
    }
  }

  async create(draft: Run): Promise<DecodedRun<OwnMemo>> {
    const memo = { journal: emptyJournal(), isOffloaded: false, restsUntilMs: 0 };
    if (draft.status === NEW_STATUS && draft.nodes.size === 0 && !draft.frozen.spec && !draft.frozen.templates) {
      const { metadata, spec } = draft;
      return { run: asAccepted(draft, await send(this.client, { metadata, spec })), memo };
    }
    const created = await this.commit({ after: draft, changedIds: [], retired: [] }, memo);
    await this.chunks.adopt(created.run.metadata, segmentsOf(created.memo.journal));
    return created;
  }

  restsUntilMs(memo: OwnMemo): number {
    return memo.restsUntilMs;
  }

  async write(patch: RunPatch, memo: OwnMemo): Promise<DecodedRun<OwnMemo>> {
    if (leavesStatus(patch)) {
      return { run: asAccepted(patch.after, await send(this.client, await withPatchedHead(this.client, patch))), memo };
    }
    checkNodesKnown(patch.before);
    const written = await this.commit(patch, memo);
    const { journal } = written.memo;
    const hasChunks = segmentsOf(journal).length + memo.journal.segments.length > 0;
    // At the end too, for what writes that were cut short have left.
    if (hasChunks && (journal.id !== memo.journal.id || hasEnded(patch.after.status.phase))) {
      this.tidy(this.chunks.collect(written.run.metadata, segmentsOf(journal)));
    }
    return written;
  }

  retiredNodes({ run, memo }: DecodedRun<OwnMemo>): Promise<RunNode[]> {
    return readRetired(this.chunks, run.metadata, memo.journal);
  }

  private async commit(patch: Omit<RunPatch, 'before'>, earlier: OwnMemo): Promise<DecodedRun<OwnMemo>> {
    const { after } = patch;
    const journal = await append(this.chunks, earlier.journal, patch, roomForTail(after.metadata));
    try {
      const { workflow, plainBytes } = await fitted(after, earlier, stateBytes(journal));
      const exists = after.metadata.uid !== '';
      const accepted = await send(this.client, withState(workflow ?? offloaded(after), journal), exists);
      const memo = {
        journal,
        isOffloaded: !workflow,
        restsUntilMs: performance.now() + restMsAfter(after, plainBytes),
      };
      return { run: asAccepted(after, accepted), memo };
    } catch (error) {
      // Without an answer, the write may have been stored and its chunks be in use.
      const known = segmentsOf(earlier.journal);
      const unused = segmentsOf(journal).filter((segment) => !known.includes(segment));
      if (!hasCode(error, 'Unavailable')) this.tidy(this.chunks.remove(after.metadata, unused));
      throw error;
    }
  }

  /** A chunk is missing for a good reason if the run has moved on. */
  private async checkCurrent(metadata: StoredMeta): Promise<void> {
    const current = await this.client.get(WORKFLOW, metadata);
    if (current?.metadata.resourceVersion === metadata.resourceVersion) return;
    throw new HeadwayError('Conflict', `Workflow "${metadata.name}" changed while it was being read`);
  }

  /** What is left over goes with its Workflow at the latest. */
  private tidy(work: Promise<void>): void {
    work.catch((error) => this.log.warn({ error: messageOf(error) }, 'unused chunks could not be removed'));
  }
}

function restMsAfter({ nodes }: Run, plainBytes: number): number {
  const openCount = nodes.group('open').size;
  const forSize = plainBytes > SMALL_RUN_BYTES ? plainBytes / BYTES_PER_MS_OF_REST : 0;
  const forOpenNodes = openCount > FEW_OPEN_NODES ? openCount * REST_MS_PER_OPEN_NODE : 0;
  return Math.min(Math.max(forSize, forOpenNodes), MAX_REST_MS);
}

async function fitted(run: Run, { isOffloaded }: OwnMemo, reservedBytes: number): Promise<Fitted> {
  const staysOut = !hasEnded(run.status.phase) && (isOffloaded || run.nodes.size > MAX_NODES_SHOWN_WHILE_OPEN);
  return staysOut ? { plainBytes: 0 } : fitNodes(toArgoWorkflow(run), reservedBytes);
}

function offloaded(run: Run): ArgoWorkflow {
  const workflow = toArgoWorkflow(run, { nodes: false });
  return { ...workflow, status: { ...workflow.status, offloadNodeStatusVersion: OFFLOADED_BY_HEADWAY } };
}
