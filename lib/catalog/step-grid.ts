import { LABEL } from '../model/labels';
import { isBoundary, type NodeId, type RunNode, TOP } from '../model/node';
import { isFailure } from '../model/phases';
import type { RunSummary } from '../model/summary';
import type { NodeTree } from '../model/tree';
import { median } from '../views/estimates';
import { nodeStatus, type StatusView } from '../views/status';
import type { RunOutcome } from './entries';

const MAX_LEVEL = 3;
const MAX_STEPS = 100;

export interface StepCell extends StatusView {
  /** The names of the steps around it and its own, joined by ` / `. */
  readonly path: string;
  readonly nodeId: NodeId;
  readonly durationMs?: number;
  /** It succeeded, but only after a failed attempt. */
  readonly mended: boolean;
}

export interface GridRun extends RunOutcome {
  /** What tells its steps from those of the same names in other workflows. */
  readonly origin: string;
  readonly cells: readonly StepCell[];
}

export interface StepRow {
  readonly path: string;
  /** One for each run; unset where the run did not reach the step. */
  readonly cells: readonly (StepCell | undefined)[];
  readonly failures: number;
  readonly flaky: boolean;
  /** How many times it succeeded only after a retry. */
  readonly mended: number;
  /** The median of the times that it succeeded. */
  readonly usualMs?: number;
}

/** Its template or schedule, or else its name without the part that was generated. */
export function originOf({ template, labels, name }: RunSummary): string {
  return labels[LABEL.cronWorkflow] ?? template?.name ?? name.replace(/-[bcdfghjklmnpqrstvwxz2456789]{5}$/, '');
}

/** A run's steps in declared order, with a loop as one step. `retired` is what retries of the run took out. */
export function stepCells(nodes: NodeTree, retired: readonly RunNode[]): StepCell[] {
  const failedBefore = new Set(
    retired.filter(({ phase, interrupted }) => isFailure(phase) && !interrupted).map(({ id }) => id),
  );
  const cells: StepCell[] = [];
  const visit = (node: RunNode, around: readonly string[]): void => {
    if (cells.length === MAX_STEPS) return;
    const isFrame = node.type === 'StepGroup' || (node.parentId === TOP && node.role === 'child' && isBoundary(node));
    const names = isFrame ? around : [...around, nameOf(node)];
    const opens = isFrame || (isBoundary(node) && names.length < MAX_LEVEL);
    const inside = opens ? nodes.children(node.id) : [];
    for (const child of inside) visit(child, names);
    if (isFrame || inside.length > 0) return;
    cells.push({
      ...nodeStatus(node),
      path: names.join(' / '),
      nodeId: node.id,
      durationMs: node.finishedMs && node.finishedMs - node.startedMs,
      mended: node.phase === 'Succeeded' && (failedBefore.has(node.id) || wasRetried(nodes, node)),
    });
  };
  for (const top of nodes.children(TOP)) visit(top, []);
  return cells;
}

/** The same from run to run, which a top node's own name is not. */
function nameOf({ hook, call, templateName, displayName, parentId }: RunNode): string {
  if (hook) return `${parentId === TOP ? '' : `${call ?? displayName} `}on ${hook.name}`;
  return call ?? templateName ?? displayName;
}

function wasRetried(nodes: NodeTree, node: RunNode): boolean {
  if (node.type === 'TaskGroup') return nodes.children(node.id).some((item) => wasRetried(nodes, item));
  return node.type === 'Retry' && nodes.tally(node.id).children.all > 1;
}

/**
 * A step is flaky if it passed on a retry, or if it went from passing to failing and back. A step that broke, or was
 * fixed, is not.
 */
export function stepRows(runs: readonly GridRun[], byOrigin = false): StepRow[] {
  const pathOf = (run: GridRun, { path }: StepCell): string => (byOrigin ? `${run.origin} / ${path}` : path);
  const paths = new Set(
    runs
      .toSorted((a, b) => b.cells.length - a.cells.length)
      .flatMap((run) => run.cells.map((cell) => pathOf(run, cell))),
  );
  return [...paths].map((path) => {
    const cells = runs.map((run) => run.cells.find((cell) => pathOf(run, cell) === path));
    const verdicts = cells
      .map((cell) =>
        cell?.status === 'succeeded' ? 'P' : cell?.status === 'failed' || cell?.status === 'error' ? 'F' : '',
      )
      .join('');
    const mended = cells.filter((cell) => cell?.mended).length;
    const flaky = mended > 0 || /PF+P|FP+F/.test(verdicts);
    const times = cells.flatMap((cell) => (cell?.status === 'succeeded' ? (cell.durationMs ?? []) : []));
    const usualMs = times.length > 0 ? median(times) : undefined;
    return { path, cells, failures: verdicts.replaceAll('P', '').length, flaky, mended, usualMs };
  });
}
