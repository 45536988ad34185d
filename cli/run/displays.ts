import { every, systemClock } from '@/controller/base/clock';
import { formatDuration } from '@/lib/format/quantities';
import { isStep, type NodeId, type RunNode } from '@/lib/model/node';
import { hasEnded, isFailure } from '@/lib/model/phases';
import type { Run } from '@/lib/model/run';
import { failureText } from '@/lib/views/explanation';
import { stepPath } from '@/lib/views/names';
import { formatFraction } from '@/lib/views/progress';
import { holdUpOf, nodeStatus } from '@/lib/views/status';
import { describeWait, waitLabel } from '@/lib/views/waits';
import { harmless, painter, Screen } from '../terminal';
import { treeLines } from './tree';

const FRAME_MS = 100;
/** A log gets a step's progress in this many parts, however often the step reports. */
const PROGRESS_PARTS = 10;

export interface Display {
  update(run: Run, changedIds: readonly NodeId[]): void;
  /** Tells the user something that is not in the run. */
  note(text: string): void;
  close(): void;
}

/** For a terminal: one tree, redrawn. */
export function liveTree(stream: NodeJS.WriteStream, first: Run): Display {
  const screen = new Screen(stream);
  const paint = painter(stream);
  let latest = first;
  let notes: string[] = [];
  const draw = (room: number): void =>
    screen.draw([...treeLines(latest, { nowMs: systemClock.now(), paint, room }), ...notes]);
  const stopDrawing = every(systemClock, FRAME_MS, () => draw(screen.room - notes.length));
  return {
    update(run) {
      latest = run;
    },
    note(text) {
      notes = text ? ['', paint('yellow', text)] : [];
    },
    close() {
      stopDrawing();
      notes = [];
      draw(Number.POSITIVE_INFINITY);
    },
  };
}

/** For a pipe or a CI log: a line whenever there is news of a step. */
export function plainLines(stream: NodeJS.WriteStream): Display {
  const told = new Map<NodeId, string>();
  return {
    update(run, changedIds) {
      const nodes = run.nodes.pick(changedIds).sort((a, b) => momentOf(a) - momentOf(b));
      for (const node of nodes) {
        const news = newsOf(node);
        if (!news || told.get(node.id) === news.gist) continue;
        told.set(node.id, news.gist);
        const attempt = node.role === 'attempt' && node.index > 0 ? ` (attempt ${node.index + 1})` : '';
        stream.write(`${harmless(`${stepPath(run.nodes, node)}${attempt}: ${news.text}`)}\n`);
      }
    },
    note: (text) => text && stream.write(`${text}\n`),
    close() {},
  };
}

function momentOf({ finishedMs }: RunNode): number {
  return finishedMs ?? Number.MAX_SAFE_INTEGER;
}

/** Two reports with one gist are the same news. */
function newsOf(node: RunNode): { gist: string; text: string } | undefined {
  const wait = holdUpOf(node);
  if (wait) return { gist: waitLabel(wait), text: describeWait(wait, { nowMs: systemClock.now() }) };
  if (!isStep(node) && node.type !== 'Skipped' && node.type !== 'Suspend') return undefined;
  const { label } = nodeStatus(node);
  if (hasEnded(node.phase)) {
    const took = node.type === 'Skipped' ? '' : ` in ${formatDuration((node.finishedMs ?? 0) - node.startedMs)}`;
    const reason = isFailure(node.phase) ? failureText(node) : node.message?.replace(/^omitted: /, '');
    return { gist: label, text: `${label}${took}${reason ? `: ${reason}` : ''}` };
  }
  if (node.phase === 'Pending') return undefined;
  if (!node.progress) return { gist: label, text: label };
  const part = Math.floor((node.progress.done / node.progress.total) * PROGRESS_PARTS);
  return { gist: `${part}`, text: `${label} ${formatFraction(node.progress)}` };
}
